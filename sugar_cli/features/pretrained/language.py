"""Telling whether texts are in English, which is all that the default encoder knows."""

from collections.abc import Sequence

from sugar_cli.tables.values import words_of

_ENGLISH = "the and of to is it that for with you this my not are have be what how can from"
# Frequent in the other languages that are written in Latin letters, and no words of English.
_FOREIGN = """
    der das und ist nicht ich ein eine zu mit den auf von sie sehr es aber auch wie im dem mein
    le la les et est un une des du que qui pas je ne au ce dans sur avec mais il en
    el los las y por para una con del se lo muy pero mi como su al um uma com em da os meu
    di che non per della sono gli ho questo molto een het van niet ik dat op voor zijn met
    och att det som og er ikke jeg til har av af ett nie na jest z w ze jak si
    bir ve bu ile de ja ei se yang dan tidak ini itu saya untuk ang ng sa kwa
"""
_SAMPLE, _LETTERS = 500, 500
_LEAST_SHARE = 0.12


def is_foreign(texts: Sequence[str]) -> bool:
    """Whether the `texts`, in lower case, have many common foreign words or words not in ASCII."""
    sample = texts[:: 1 + len(texts) // _SAMPLE]
    words = [word for text in sample for word in words_of(text[:_LETTERS]) if word[0].isalpha()]
    english, foreign = set(_ENGLISH.split()), set(_FOREIGN.split())
    against = sum(word in foreign or not word.isascii() for word in words)
    return against > max(_LEAST_SHARE * len(words), sum(word in english for word in words))
