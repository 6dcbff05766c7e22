"""A user's file, and the files beside it that it imports, as text that is keyed and can travel."""

import ast
import builtins
import sys
import tokenize
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from sugar_cli.experiment.plan.trials import digest


def read_sources(path: Path) -> tuple[str, dict[str, str]]:
    """The file's text, and that of its helpers by module name, however indirectly imported."""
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


def load_module(source: str, file: str, helpers: Mapping[str, str]) -> ModuleType:
    """Its `import` finds the helpers first. Not through `sys.path`, where two methods' files
    of one name would clash, and where a file could change after its text went into the key.
    """

    def import_(name: str, *arguments: Any, **keywords: Any) -> ModuleType:
        if name in helpers:
            return load_module(helpers[name], f"{name}.py", helpers)
        return builtins.__import__(name, *arguments, **keywords)

    name = f"sugar_own_method_{digest([source, file, helpers], 8)}"
    if name not in sys.modules:
        # Dataclasses and pickle look a class's module up there.
        module = sys.modules[name] = ModuleType(name)
        vars(module).update(__file__=file, __builtins__=vars(builtins) | {"__import__": import_})
        try:
            exec(compile(source, file, "exec", dont_inherit=True), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _imports(source: str, file: Path) -> Iterator[str]:
    for node in ast.walk(ast.parse(source, file.name)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module
