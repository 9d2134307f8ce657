"""The shape of one function: its samples, breaks, roots and properties."""
