"""Office Open XML: .docx, .xlsx and .pptx."""
