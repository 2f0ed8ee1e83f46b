"""What the workflow does next, as pure functions of the job's state."""
