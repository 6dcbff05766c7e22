"""The vectors of texts or pictures: from the cache, or else from their encoder."""

import hashlib
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from tqdm import tqdm

from sugar_cli.core.arrays import Floats
from sugar_cli.core.errors import SugarError
from sugar_cli.core.parallel import cores, threads
from sugar_cli.features.pretrained import hub
from sugar_cli.features.pretrained.cache import VectorCache
from sugar_cli.tables.values import Encoder

Runner: TypeAlias = Callable[[Sequence[Any]], Floats]

_CHUNK_LETTERS = 100_000  # a few seconds' work, which is all that a killed run loses
_loading = threading.Lock()


def text_vectors(encoder: Encoder, texts: Sequence[str]) -> list[bytes]:
    """Each text's vector of length 1, as float32."""
    texts = [" ".join(text.split()) for text in texts]
    keys = [hashlib.blake2b(text.encode(), digest_size=16).digest() for text in texts]
    distinct, cache = dict(zip(keys, texts, strict=True)), _cache_of(encoder)
    found = cache.get(list(distinct))
    # Texts of about one length make full batches.
    if missing := sorted(distinct.keys() - found.keys(), key=lambda key: (len(distinct[key]), key)):
        run, sizes = _runner(encoder), [len(distinct[key]) for key in missing]
        with threads(cores()), _progress_bar("Embedding texts", sum(sizes)) as bar:
            for chunk in _chunks(sizes, _CHUNK_LETTERS):
                vectors = run([distinct[key] for key in missing[chunk]])
                new = dict(zip(missing[chunk], _of_length_one(vectors), strict=True))
                cache.put(new)
                found |= new
                bar.update(sum(sizes[chunk]))
    return [found[key] for key in keys]


def _cache_of(encoder: Encoder) -> VectorCache:
    if hub.is_folder(encoder):
        hub.folder_of(encoder)  # a changed one is refused at once, and not at the first new text
    name = "folder" if hub.is_folder(encoder) else encoder.name.rpartition("/")[2]
    return VectorCache(re.sub(r"[^\w.-]", "-", f"{name:.80}-{encoder.revision[-12:]}"))


def _runner(encoder: Encoder) -> Runner:
    with _loading:
        return _loaded(encoder, hub.folder_of(encoder))


@lru_cache(maxsize=2)
def _loaded(encoder: Encoder, folder: Path) -> Runner:
    try:
        from sugar_cli.features.pretrained.onnx_texts import OnnxTexts

        return OnnxTexts(folder)
    except (SugarError, MemoryError):
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        raise SugarError(
            f"The encoder in {folder} cannot be loaded: {str(error).strip():.300}"
        ) from error


def _chunks(sizes: list[int], most: int) -> Iterator[slice]:
    start = total = 0
    for end, size in enumerate(sizes, 1):
        if (total := total + size) >= most or end == len(sizes):
            yield slice(start, end)
            start, total = end, 0


def _of_length_one(vectors: Floats) -> list[bytes]:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    if not np.isfinite(lengths).all():
        raise SugarError("The encoder gives values that are not numbers, so it must be damaged.")
    return list(map(np.ndarray.tobytes, (vectors / np.maximum(lengths, 1e-12)).astype("<f4")))


def _progress_bar(title: str, total: int) -> tqdm:
    """It is drawn only on a terminal, and only for work that takes a while."""
    shape = "{l_bar}{bar}| {remaining} left"
    return tqdm(desc=title, total=total, bar_format=shape, delay=1, leave=False, disable=None)
