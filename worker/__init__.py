"""Worker assembly, and the local stack."""
