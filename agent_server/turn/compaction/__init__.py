"""Shortens a conversation that has outgrown the model's window. Start at `compactor.py`."""
