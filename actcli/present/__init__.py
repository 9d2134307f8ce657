"""Results as Reports and Charts: which columns, which words, which curves."""
