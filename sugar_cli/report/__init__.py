"""Private. From result CSVs and published values to tables and figures. Never trains."""
