"""Training a method on encoded rows, the model that results, and its file."""
