"""The older Office formats: .doc, .xls, .ppt and .rtf."""
