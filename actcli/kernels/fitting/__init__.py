"""The polynomial, ratio or pieces with the least greatest error from a function."""
