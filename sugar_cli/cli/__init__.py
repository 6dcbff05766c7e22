"""Private. One file a command: parse, call, print. Heavy imports are late."""
