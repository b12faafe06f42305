"""What a conversation gets from its MCP servers: their tools, prompts and resources."""
