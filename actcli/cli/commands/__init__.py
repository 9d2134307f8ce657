"""A file for each command, whose `command` reads, computes and writes. `cli/menu.py` lists them."""
