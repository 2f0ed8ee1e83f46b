"""The local stack: a Temporal server and a worker, kept alive in the background."""
