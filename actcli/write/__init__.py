"""Numbers, Reports and Charts, turned into text, files and pictures."""
