"""Ways in for other programs: LangChain, LlamaIndex and agents that speak MCP."""
