"""A model's output: sampling filters, loss, KL divergence, calibration and API responses."""
