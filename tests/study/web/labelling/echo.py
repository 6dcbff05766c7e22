"""An object for a worker that loads no library."""

from sugar_cli.core.errors import SugarError


class Echo:
    def __init__(self, tell):
        self.tell = tell

    def echo(self, word):
        print("not a reply", flush=True)
        self.tell(word, 0.5)
        return word

    def fail(self):
        raise SugarError("It failed as asked.")
