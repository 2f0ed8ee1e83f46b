"""Documents without fixed pages."""
