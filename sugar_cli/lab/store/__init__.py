"""The files of a results folder: trial records, the stage cache, selections and trials.csv."""
