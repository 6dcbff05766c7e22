"""The SUGAR paper's models: the main and auxiliary networks, their bridge, and stacks."""
