"""A calculator and plotting tool for activation functions. The Python API is `actcli.core`."""

__version__ = "0.2.0"
