"""The HTTP service: a thin layer on the SDK that keeps no state of its own."""
