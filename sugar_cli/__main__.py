"""`python -m sugar_cli` is the `sugar` command."""

from sugar_cli.cli.main import main

if __name__ == "__main__":
    main(prog_name="sugar")
