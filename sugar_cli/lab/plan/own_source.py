"""Reading a user's Python file and its helper modules, and importing them from that text.

The text is part of a trial's key and is sent to the workers. Importing from it, and not from the
disk, means that an edit during a run cannot store new code's results under the old code's key.
"""

import ast
import sys
import tokenize
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

from sugar_cli.lab.plan.trials import digest


def read_sources(path: Path) -> tuple[str, dict[str, str]]:
    """The file's text, and the text of its helpers by module name.

    A helper is a file in the same folder that it imports, directly or through another helper.
    """
    sources: dict[str, str] = {}
    unread = [path]
    while unread:
        file = unread.pop()
        if file.stem not in sources:
            with tokenize.open(file) as text:
                sources[file.stem] = text.read()
            beside = (path.with_name(f"{name}.py") for name in _imports(sources[file.stem], file))
            unread += filter(Path.is_file, beside)
    return sources.pop(path.stem), sources


def _imports(source: str, file: Path) -> Iterator[str]:
    for node in ast.walk(ast.parse(source, file.name)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module


class SourceImporter(MetaPathFinder, Loader):
    """Serves one method's files to Python's import system, while that method's code runs."""

    def __init__(self, file: str, source: str, helpers: Mapping[str, str]) -> None:
        self._main = f"sugar_own_method_{digest([source, file, helpers], 8)}"
        self._files = {name: f"{name}.py" for name in helpers} | {self._main: file}
        self._sources = {**helpers, self._main: source}
        self._imported: dict[str, ModuleType] = {}

    def main_module(self) -> ModuleType:
        """The module of the file that the spec names. Call it inside `installed`."""
        return import_module(self._main)

    @contextmanager
    def installed(self) -> Iterator[None]:
        """Outside this block the modules are hidden, as two methods may each have a utils.py."""
        others = self._take_modules()
        sys.modules.update(self._imported)
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            self._imported = self._take_modules()
            sys.modules.update(others)

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self._sources else None

    def exec_module(self, module: ModuleType) -> None:
        module.__file__ = file = self._files[module.__name__]
        exec(compile(self._sources[module.__name__], file, "exec", dont_inherit=True), vars(module))

    def _take_modules(self) -> dict[str, ModuleType]:
        return {name: sys.modules.pop(name) for name in self._sources if name in sys.modules}
