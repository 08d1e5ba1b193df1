"""Turns the edits that fixes ask for into text."""
