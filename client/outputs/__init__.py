"""An output folder or prefix: what we write there, and how we know it again as ours."""
