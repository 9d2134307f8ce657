"""Double-double pairs, the wide array, the elementary functions on both, and the number formats."""
