"""Reading YAML that people write: `1e-6` is a number, `no` is text, and no key comes twice.

PyYAML is given its own table of scalars for this. ruamel.yaml would read existing specs
differently: it refuses `{c:[1, 10]}`, and it takes a name such as 2024-01-01 for a date.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar

import yaml
from pydantic import ValidationError

from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import suggestion

MAX_DEPTH = 20
_MERGE = "tag:yaml.org,2002:merge"
_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?[0-9][0-9_]{0,99}",
    "float": r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?",
    "merge": r"<<",
}
_ADVICE = {
    "character '\\t'": " Indent with spaces, not tabs.",
    "mapping values": " Check the indentation, and put text that holds a colon in quotes.",
}
_PLAIN_WORDS = {
    **dict.fromkeys(("model_type", "dict_type"), "should be keys with values"),
    **dict.fromkeys(("list_type", "tuple_type"), "should be a list, in [brackets]"),
    "string_type": "should be text, in quotes if need be",
    "too_short": "should not be empty",
}


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.tag != _MERGE:
                if key.value in seen:
                    raise _refusal(f"the key '{key.value}' is repeated. Keep one", key.start_mark)
                seen.add(key.value)
        return node


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


for _tag, _pattern in _SCALARS.items():
    for _kind in (_Loader, _Dumper):
        _kind.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"({_pattern})$"), None)
# YAML 1.1 would read 010 as 8.
_Loader.add_constructor("tag:yaml.org,2002:int", lambda _, node: int(node.value.replace("_", "")))


def read_yaml(path: Path, max_bytes: int) -> Any:
    """`max_bytes` limits both the file and the number of values once aliases are expanded."""
    with path.open("rb") as file:
        content = file.read(max_bytes + 1)
    if len(content) > max_bytes:
        raise SugarError(f"{path} is larger than the limit of {max_bytes // 1024:,} KiB.")
    return parse_yaml(content, str(path), max_bytes)


def parse_yaml(content: bytes | str, source: str, max_values: int = 10_000) -> Any:
    try:
        _check_extent(content, max_values)
        return yaml.load(content, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        cause = ", ".join(filter(None, [error.context, error.problem]))
        advice = "".join(words for sign, words in _ADVICE.items() if sign in cause)
        raise SugarError(f"{source}{line}: {cause}.{advice}") from error
    except yaml.YAMLError as error:
        raise SugarError(f"{source} is not plain text. Save it as UTF-8.") from error
    except (ValueError, LookupError, AttributeError) as error:
        raise SugarError(f"{source}: a value does not fit its `!!` tag ({error}).") from error


def parse_setting(name: str, text: str) -> Any:
    """The value in `--set name=text`. It is YAML, but widths and seeds need no brackets."""
    if re.match(r"[+\d]", text) and (name == "seeds" or (name == "widths" and "," in text)):
        text = f"[{text}]"
    return parse_yaml(text, f"--set {name}")


def to_yaml(content: Any) -> str:
    return yaml.dump(
        content, None, _Dumper, sort_keys=False, default_flow_style=None, allow_unicode=True
    )


def _check_extent(content: bytes | str, max_values: int) -> None:
    """Measure the document from its events, before anything is built from them."""
    total = 0
    anchors: dict[str | None, tuple[int, int]] = {}  # values and height of each anchored node
    parents: list[list[Any]] = []  # anchor, total at the start, and height so far
    for event in yaml.parse(content, _Loader):
        height = 0
        if isinstance(event, yaml.CollectionStartEvent):
            parents.append([event.anchor, total, 0])
            total += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start, height = parents.pop()
            anchors[anchor] = total - start, height
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise _refusal(f"*{event.anchor} needs a whole anchor before it", event.start_mark)
            values, height = anchors[event.anchor]
            total += values
        elif isinstance(event, yaml.ScalarEvent):
            anchors[event.anchor] = 1 + len(event.value) // 100, 0
            total += anchors[event.anchor][0]
        if parents:
            parents[-1][2] = max(parents[-1][2], height + 1)
        if len(parents) + height > MAX_DEPTH:
            raise _refusal(f"nesting is deeper than the limit of {MAX_DEPTH}", event.start_mark)
        if total > max_values:
            raise _refusal(f"aliases expand past the limit of {max_values:,}", event.start_mark)


def _refusal(problem: str, mark: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


def explain(error: ValidationError, keys: Iterable[str] = ()) -> tuple[str, str]:
    """The place of the first mistake, such as `methods[0].seeds`, and a sentence on it."""
    # A misspelt key is also reported as a missing one, which helps less.
    first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in first["loc"])
    place, kind = "".join(steps).lstrip("."), first["type"]
    if kind == "extra_forbidden":
        word = first["loc"][-1]
        if word in (keys := set(keys)):
            return place, "this key is not allowed here."
        return place, f"unknown key. {suggestion(word, keys)}"
    if kind == "missing":
        return place, "this key is required."
    if kind == "value_error":
        return place, f"{str(first['ctx']['error']).rstrip('.')}."
    wanted = _PLAIN_WORDS.get(kind, first["msg"].removeprefix("Input "))
    return place, f"{wanted}, but is {first['input']!r:.80}."
