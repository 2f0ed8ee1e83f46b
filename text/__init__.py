"""What the wording of a text shows, for conversion and rendering alike."""
