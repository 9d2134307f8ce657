"""A function applied to a stream of rows."""
