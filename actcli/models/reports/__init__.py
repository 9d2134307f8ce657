"""Reports and pictures of a model's output."""
