"""The sheets on which a person labels some rows of a table, and the way back to those rows."""
