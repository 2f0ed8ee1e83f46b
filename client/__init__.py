"""The SDK, and the command line on top of it."""
