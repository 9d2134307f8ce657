"""Cards, tables and plots of functions."""
