"""The shipped experiment specs, installed as `sugar_cli.specs`."""
