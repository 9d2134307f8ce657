"""The records of the catalogue, a file per family."""
