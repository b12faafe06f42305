"""Turns rows, Markdown and code into plain blocks, which say what to show. No widgets."""
