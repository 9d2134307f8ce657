"""The verdict on a kernel, and lookup tables as reports and C headers."""
