"""Arguments, text, pasted arrays and binary files, turned into blocks of numbers with their labels."""
