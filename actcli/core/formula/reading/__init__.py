"""Text to a tree: tokens, then a heading, then one grammar for every notation. Nothing is ever run."""
