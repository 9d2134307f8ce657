"""Arrays as languages and libraries print them. `forms` lists each printout that is recognised."""
