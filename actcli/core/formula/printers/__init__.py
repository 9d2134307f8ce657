"""A tree as text, as LaTeX and as code. `reading` takes back whatever is printed here."""
