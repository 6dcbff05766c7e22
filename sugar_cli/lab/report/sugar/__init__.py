"""The figures, tables and claims of the SUGAR paper, and our ablations of it."""
