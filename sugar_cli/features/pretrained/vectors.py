"""The vectors of texts or pictures: from the cache, or else from their encoder.

A vector has length 1, and comes as the bytes of its float32 values.
"""

import hashlib
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import TypeAlias

import numpy as np

from sugar_cli.core.arrays import Floats
from sugar_cli.core.errors import SugarError
from sugar_cli.core.memory import keep_freed_memory
from sugar_cli.core.parallel import cores, each, threads
from sugar_cli.features.pretrained import hub
from sugar_cli.features.pretrained.cache import KEY_BYTES, VectorCache
from sugar_cli.features.pretrained.runners import runner
from sugar_cli.tables.values import Encoder

_Embed: TypeAlias = Callable[[list[str]], list[bytes]]

# The cache is written after this much work, a few seconds, which is all that a killed run loses.
_LETTERS_A_CORE, _PICTURES_A_CORE = 100_000, 16
_BAR = "{l_bar}{bar}| {remaining} left"
# If set, it is told what the progress bar shows: a title, and the fraction that is done.
watcher: ContextVar[Callable[[str, float], None] | None] = ContextVar("watcher", default=None)


def text_vectors(encoder: Encoder, texts: Sequence[str]) -> list[bytes]:
    def embed(some: list[str]) -> list[bytes]:
        return list(map(_of_length_one, runner(encoder, "text")(some)))

    texts = [" ".join(text.split()) for text in texts]
    in_turn = partial(_in_chunks, "Embedding texts", len, _LETTERS_A_CORE)
    return _through(_cache_of(encoder), list(map(_key, texts)), texts, embed, in_turn)


def picture_vectors(encoder: Encoder, paths: Sequence[str]) -> list[bytes]:
    """That of a picture that cannot be read is empty.

    A file is looked up by its path and dates, which is quick. If those are new it is looked up by
    its contents, so that a picture that was moved or copied is not embedded again.
    """
    cache = _cache_of(encoder)

    def embed(some: list[str]) -> list[bytes]:
        vectors = runner(encoder, "picture")(some)
        return [b"" if vector is None else _of_length_one(vector) for vector in vectors]

    def by_contents(some: list[str]) -> list[bytes]:
        return _through(cache, each(key_of_contents, some), some, embed)

    in_turn = partial(_in_chunks, "Embedding pictures", lambda path: 1, _PICTURES_A_CORE)
    return _through(cache, list(map(_key_of_state, paths)), paths, by_contents, in_turn)


def key_of_contents(path: str) -> bytes:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()[:KEY_BYTES]


def _key_of_state(path: str) -> bytes:
    state = Path(path).stat()
    return b"file" + _key(repr([path, state.st_size, state.st_mtime_ns, state.st_ctime_ns]))


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=KEY_BYTES).digest()


def _cache_of(encoder: Encoder) -> VectorCache:
    if hub.is_folder(encoder):
        hub.folder_of(encoder)  # a changed one is refused at once, and not at the first new row
    name = "folder" if hub.is_folder(encoder) else encoder.name.rpartition("/")[2]
    return VectorCache(re.sub(r"[^\w.-]", "-", f"{name:.80}-{encoder.revision[-12:]}"))


def _through(
    cache: VectorCache,
    keys: list[bytes],
    items: Sequence[str],
    embed: _Embed,
    in_turn: Callable[[Mapping[bytes, str]], Iterator[list[bytes]]] = lambda new: iter([[*new]]),
) -> list[bytes]:
    """The vector of each item. `in_turn` gives the keys of the new ones, a chunk at a time."""
    distinct = dict(zip(keys, items, strict=True))
    with np.errstate(all="ignore"):
        found = {key: v for key, v in cache.get(list(distinct)).items() if _is_intact(v)}
    if new := {key: item for key, item in distinct.items() if key not in found}:
        keep_freed_memory()
        with threads(cores()):
            for chunk in in_turn(new):
                vectors = dict(zip(chunk, embed([new[key] for key in chunk]), strict=True))
                cache.put(vectors)
                found |= vectors
    return [found[key] for key in keys]


def _in_chunks(
    title: str, size_of: Callable[[str], int], size_a_core: int, items: Mapping[bytes, str]
) -> Iterator[list[bytes]]:
    """In order of size, as texts of one length make full batches. A terminal shows the progress."""
    from tqdm import tqdm  # late, as every command loads this module

    sizes = {key: size_of(item) for key, item in items.items()}
    total, most = sum(sizes.values()), size_a_core * cores()
    with tqdm(desc=title, total=total, bar_format=_BAR, delay=1, leave=False, disable=None) as bar:
        chunk, size, done = [], 0, 0
        for count, key in enumerate(sorted(sizes, key=sizes.__getitem__), 1):
            chunk.append(key)
            if (size := size + sizes[key]) >= most or count == len(sizes):
                if watch := watcher.get():
                    watch(title, done / max(1, total))
                yield chunk
                bar.update(size)
                chunk, size, done = [], 0, done + size


def _is_intact(vector: bytes) -> bool:
    """SQLite has no checksums, but damage to a vector shows in its length."""
    if not isinstance(vector, bytes) or len(vector) % 4:
        return False
    values = np.frombuffer(vector, "<f4")
    return not vector or abs(float(values.dot(values)) - 1) < 1e-5


def _of_length_one(vector: Floats) -> bytes:
    if not np.isfinite(length := np.sqrt(np.square(vector).sum())):
        raise SugarError("The encoder gives values that are not numbers, so it must be damaged.")
    return (vector / (length or 1)).astype("<f4").tobytes()
