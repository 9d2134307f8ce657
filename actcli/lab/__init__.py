"""One small network, and the experiments that show what activation functions do to it."""
