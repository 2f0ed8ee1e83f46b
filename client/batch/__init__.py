"""Many documents at once: the list, the sync, the outputs, and the process that feeds a batch."""
