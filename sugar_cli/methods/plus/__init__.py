"""sugar-plus, our own semi-supervised method."""
