"""Viewers for text of any length, which style and lay out only the lines in sight."""
