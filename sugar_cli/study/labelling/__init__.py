"""Choosing the rows to label, finding doubtful labels, and the sheets that people fill in."""
