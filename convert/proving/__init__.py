"""Prove it, or preserve it: a region that fails the proof goes to the next proposer, and then keeps its positions."""
