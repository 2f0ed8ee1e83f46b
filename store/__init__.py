"""Sources, checkpoints, results, receipts and the cache, over one small blob interface."""
