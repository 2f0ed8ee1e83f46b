"""Picture files, with a page for each frame."""
