"""Private. The report on the experiment `suggest`: what it is worth to choose the rows to label."""
