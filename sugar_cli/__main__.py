"""`python -m sugar_cli` is the `sugar` command."""

import sys

if __name__ == "__main__":
    if not sys.flags.safe_path:
        # Python puts the working folder first, where a signal.py would hide the standard module.
        # It moves to just before the installed packages, so a user's methods still import.
        folder = sys.path.pop(0)
        installed = (i for i, entry in enumerate(sys.path) if entry.endswith("-packages"))
        sys.path.insert(next(installed, len(sys.path)), folder)

    from sugar_cli.cli.main import main

    main(prog_name="sugar")
