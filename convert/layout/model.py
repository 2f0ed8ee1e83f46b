"""PyMuPDF's layout model."""


def load() -> None:
    """Make the model ready."""
