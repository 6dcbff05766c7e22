"""The maintainers' commands, which are not in the wheel: `make pack` and `make docs`."""
