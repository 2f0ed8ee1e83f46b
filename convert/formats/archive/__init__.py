"""Archives, whose only text is the names of their members."""
