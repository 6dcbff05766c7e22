"""Words in the scripts that put no spaces between them, by Unicode's script property."""

import pyarrow as pa
import pyarrow.compute as pc

from sugar_cli.tables.files.source import Cells
from sugar_cli.tables.values import WORD_BREAK


def _letters(scripts: str) -> str:
    return "".join(rf"\p{{{script}}}" for script in scripts.split())


_IDEOGRAPHS = _letters("Han Hiragana Katakana Yi") + "ー"
# Korean has spaces, but joins endings to its words, and short messages often leave the spaces out.
_LETTERS = _letters(
    "Hangul Thai Lao Khmer Myanmar Tai_Le New_Tai_Lue Tai_Tham Tai_Viet Javanese Balinese"
)
_ALL = _IDEOGRAPHS + _LETTERS
_SPACES = "\\s\u0f0b\u1361"  # Tibetan and Ethiopic have signs of their own
_WORD = rf"[{_IDEOGRAPHS}]{{1,2}}|(?:[{_LETTERS}]\pM*){{1,4}}|[^{_SPACES}{_ALL}]+"
_UNKNOWN_TO_WORDS_OF = _LETTERS.replace(_letters("Thai"), _letters("Yi"))


def _total(texts: Cells, pattern: str) -> int:
    """How many characters match, or runs of them."""
    marked = pc.replace_substring_regex(pc.replace_substring(texts, "\0", ""), pattern, "\0")
    return pc.sum(pc.count_substring(marked, "\0")).as_py()


def mean_words(texts: list[str]) -> float:
    """Where no space shows a word's end, a few letters count as a word."""
    if all(map(str.isascii, texts)):
        return sum(len(text.split()) for text in texts) / len(texts)
    return _total(pa.array(texts, pa.large_string()), _WORD) / len(texts)


def are_unspaced(texts: list[str]) -> bool:
    """Whether they are mostly letters of such scripts. Even two of those may be a sentence."""
    if all(map(str.isascii, texts)):
        return False
    cells = pa.array(texts, pa.large_string())
    return _total(cells, f"[{_ALL}]") > max(1.5 * len(texts), 0.6 * _total(cells, r"[\pL\pN]"))


def with_word_breaks(texts: list[str]) -> list[str]:
    """So that `words_of` takes each such letter for a word, as it does by itself in Chinese."""
    if all(map(str.isascii, texts)):
        return texts
    cells, letter = pa.array(texts, pa.large_string()), f"([{_UNKNOWN_TO_WORDS_OF}])"
    return pc.replace_substring_regex(cells, letter, rf"{WORD_BREAK}\1{WORD_BREAK}").to_pylist()
