"""Questions about functions: grids, curves, properties, sampling filters, kernel checks, lookup tables."""
