"""From a path, a URL or a stream to a source in the store."""
