"""Page records to pages of Markdown, with the decisions that need the whole document. It runs on the worker."""
