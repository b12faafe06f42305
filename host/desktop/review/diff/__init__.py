"""Turns changed files into rows, and shows them as diffs."""
