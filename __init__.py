"""Documents in, Markdown out, with a receipt that accounts for every page and every second."""
