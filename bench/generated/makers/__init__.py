"""The programs that turn a `Document` into a PDF. Each module has `write(jobs)`."""
