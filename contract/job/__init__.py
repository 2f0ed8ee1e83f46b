"""A job's state, its tasks, and the decisions that more than one folder needs."""
