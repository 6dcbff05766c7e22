"""Private. What a run leaves on disk: trial records, the stage cache and trials.csv."""
