"""Loops of elementwise arithmetic: on NumPy, or traced and compiled when the work pays for that."""
