"""Shows a conversation. Rows become blocks in `content`, and blocks become one document in `drawing`."""
