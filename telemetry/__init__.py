"""What the product says about itself, with no content in it."""
