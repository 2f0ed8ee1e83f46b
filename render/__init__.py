"""Page records to Markdown, JSON and chunks. Pure."""
