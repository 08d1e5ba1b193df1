"""Measures what importing a module loads, costs and reads, for scripts/generate_import_*.py."""
