"""Finding a phrase in the conversation."""
