"""What a caller asks for, and the ids and keys that follow from it."""
