"""Formulas: parsed to a tree, then differentiated, printed, and evaluated with a bound or exactly."""
