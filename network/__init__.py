"""Connections to hosts that other people name."""
