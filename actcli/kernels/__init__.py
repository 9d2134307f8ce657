"""Checking a kernel against the true values, and making lookup tables."""
