"""A record for each function, a file for each family, and the catalogue that lists them."""
