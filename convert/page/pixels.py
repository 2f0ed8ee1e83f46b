"""A picture in memory."""

from typing import Any

from numpy.typing import NDArray

Pixels = NDArray[Any]
"""Rows of bytes. OpenCV's stubs do not keep the type of an array's elements."""
