"""From answers to edits: the ways in which work can leave parse time. Several rules share each."""
