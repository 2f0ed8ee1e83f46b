"""Opening PDFs, and the evidence on which their pages are accepted."""
