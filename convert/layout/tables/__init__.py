"""Tables, found and cut into cells by their rules and by the alignment of their text."""
