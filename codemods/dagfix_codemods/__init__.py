"""The engine: text in, findings and edits out. No disk, git or terminal."""
