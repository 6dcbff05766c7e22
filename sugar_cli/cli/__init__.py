"""One short file a command: parse the arguments, call, print. Heavy imports are late."""
