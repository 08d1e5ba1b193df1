"""Adapters for other tools that change one file at a time."""
