"""Arrays in, arrays out: no names, files or pictures."""
