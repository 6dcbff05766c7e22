"""Phrases that error messages share."""

from collections.abc import Iterable
from difflib import get_close_matches


def suggestion(word: object, known: Iterable[str]) -> str:
    """A sentence that names the nearest of `known`, or else all of them."""
    names = sorted(known)
    close = get_close_matches(str(word).lower(), names, n=1)
    return f"Did you mean '{close[0]}'?" if close else f"Known: {', '.join(names) or 'none'}."


def in_quotes(text: str, most: int = 60) -> str:
    """A user's text for a message. A long one is cut short inside its quotes."""
    return repr(text if len(text) <= most else f"{text[: most - 3]}...")
