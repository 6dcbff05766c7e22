"""Private. The maths: arrays and generators in, arrays out. No files and no printing."""
