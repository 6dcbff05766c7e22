"""What stands around a number: a currency or another unit, a sign, and brackets."""

import re
import unicodedata
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sugar_cli.core.arrays import Booleans, Integers
from sugar_cli.tables.cells.words import is_ascii, matches
from sugar_cli.tables.files.source import Cells

# The codes of ISO 4217, and abbreviations that need no currency sign. Other letters before a whole
# number make a code, as in INV 1024.
_CURRENCY_NAME = re.compile(
    "AED|AFN|ALL|AMD|ANG|AOA|ARS|AUD|AWG|AZN|BAM|BBD|BDT|BGN|BHD|BIF|BMD|BND|BOB|BRL|BSD|BTN|BWP|"
    "BYN|BZD|CAD|CDF|CHF|CLP|CNY|COP|CRC|CUP|CVE|CZK|DJF|DKK|DOP|DZD|EGP|ERN|ETB|EUR|FJD|FKP|GBP|"
    "GEL|GHS|GIP|GMD|GNF|GTQ|GYD|HKD|HNL|HRK|HTG|HUF|IDR|ILS|INR|IQD|IRR|ISK|JMD|JOD|JPY|KES|KGS|"
    "KHR|KMF|KPW|KRW|KWD|KYD|KZT|LAK|LBP|LKR|LRD|LSL|LYD|MAD|MDL|MGA|MKD|MMK|MNT|MOP|MRU|MUR|MVR|"
    "MWK|MXN|MYR|MZN|NAD|NGN|NIO|NOK|NPR|NZD|OMR|PAB|PEN|PGK|PHP|PKR|PLN|PYG|QAR|RON|RSD|RUB|RWF|"
    "SAR|SBD|SCR|SDG|SEK|SGD|SHP|SLE|SOS|SRD|SSP|STN|SYP|SZL|THB|TJS|TMT|TND|TOP|TRY|TTD|TWD|TZS|"
    "UAH|UGX|USD|UYU|UZS|VES|VND|VUV|WST|XAF|XCD|XOF|XPF|YER|ZAR|ZMW|ZWG|"
    "RMB|RM|TL|[Kk]r|Rs|Rp|S?Fr|Ft|Kč|zł|lei|KSh|S/|руб|грн|лв|円|元|원|د\\.إ|ر\\.س"
)
_LONGEST = 30  # of all that stands around a number
_MINUS = "-\u2212\u2013"
_SPACE = " \u00a0\u2009\u202f"
_PARTS = (
    # The full stop of Rs.500 is no decimal point.
    r"^(?P<before>\D*[\p{Ll}/]\.|\D*?)"
    rf"(?P<digits>(?:\d(?:[\d.,'’{_SPACE}]*\d)?[.,]?|[.,]\d+)(?:[eE][-+]?\d+)?)(?P<after>.*)$"
)
_BEFORE = re.compile(rf"([{_MINUS}+(\s]*)(.*?)([{_MINUS}+(\s]*)")
_AFTER = re.compile(
    rf"((?:[)\s]|[{_MINUS}](?!\w)|-(?=[A-Z]{{3}}\b|[A-Z]+\$))*)(.*?)([{_MINUS})\s]*)"
)
_WORD = r"[^\s\d!-$&(-@\[-`{-~\u2010-\u2015±≤≥×≈]+"  # letters, and symbols such as % and °
_UNIT = re.compile(
    rf'"|(?:/ ?)?(?:{_WORD}|\$)(?:(?:\.? | ?/ ?(?:100 ?)?|[.*-]){_WORD}){{0,3}}(?:\^?[23]|\.)?'
)
_MONEY = r"\d+[.,]\d\d|\d{1,3}([.,' ]\d{3})+([.,]\d\d)?"


class Amounts:
    """Cells taken apart. `numbers` have a plain minus, and mean nothing where there is no unit."""

    def __init__(self, text: Cells) -> None:
        if not is_ascii(text):
            text = pc.replace_substring_regex(text, r"\p{Cf}", "")  # marks of writing direction
        # An accountant's format shows zero as a dash beside the currency.
        zero = rf"^(?:([^\d-]{{1,4}}?)[{_SPACE}]*-|-[{_SPACE}]*([^\d-]{{1,4}}))$"
        self._is_dash = matches(text, zero)
        parts = pc.extract_regex(pc.replace_substring_regex(text, zero, r"\10\2"), _PARTS)
        before, self.digits, after = parts.flatten()
        edges = pc.binary_join_element_wise(before, after, pa.scalar("\n", text.type))
        coded = edges.fill_null("").dictionary_encode()
        found = [_around(cell) for cell in coded.dictionary.to_pylist()]
        self.kinds = coded.indices.to_numpy()
        self.units = [unit for unit, _, _ in found]  # these two have an entry for each of `kinds`
        self.leads = [lead for _, lead, _ in found]
        signs = pa.array([sign for _, _, sign in found], text.type).take(coded.indices)
        self.numbers = pc.binary_join_element_wise(signs, self.digits, pa.scalar("", text.type))

    def are_in(self, unit: str) -> Booleans:
        """Which cells are in this unit, or with "", in none."""
        same = [found is not None and _key(found) == _key(unit) for found in self.units]
        return np.array(same, bool)[self.kinds] & (~self._is_dash | is_currency(unit))


def _around(edges: str) -> tuple[str | None, str, str]:
    """The unit, or None if there is more than a unit; its part before the number; and the sign."""
    before, newline, after = edges.partition("\n")
    if len(edges) > _LONGEST:
        return None, "", ""
    left, right = _BEFORE.fullmatch(before), _AFTER.fullmatch(after)
    if not (newline and left and right):
        return None, "", ""
    lead, trail = left[2], right[2]
    marks = re.sub(
        f"[{_MINUS}]", "-", "".join("".join(left.group(1, 3) + right.group(1, 3)).split())
    )
    fits = marks in ("", "+", "-", "()") and (not trail or _is_unit(trail))
    if not (fits and (not lead or _is_unit(lead))):
        return None, "", ""
    return (
        lead if lead == trail else f"{lead} {trail}".strip(),
        lead,
        "-" if marks in ("-", "()") else "",
    )


def _is_unit(text: str) -> bool:
    return bool(_UNIT.fullmatch(text)) or is_currency(text)


def _key(unit: str) -> str:
    """One spelling for kg and KG, or day and days. But M is a million, and m a thousandth."""
    text = "".join(unicodedata.normalize("NFKC", unit).split()).removesuffix(".")
    text = "".join(letter if letter == "M" else letter.lower() for letter in text)
    return text.removesuffix("s") if len(text) > 2 and text.isalpha() else text


def is_currency(unit: str) -> bool:
    """As in €, R$, $US, CHF and Rs."""
    signs = [letter for letter in unit if unicodedata.category(letter) == "Sc"]
    if len(signs) == 1:
        return bool(re.fullmatch(r"[A-Za-z]{0,3}\W|\W ?[A-Z]{2,3}", unit))
    return bool(_CURRENCY_NAME.fullmatch(unit.removesuffix(".")))


def has_symbol(unit: str) -> bool:
    """Unlike the letters of 4WD, a symbol leaves no doubt that it is a unit."""
    return any(letter in "%‰/" or unicodedata.category(letter)[0] == "S" for letter in unit)


def tally(text: Cells, counts: Integers) -> Counter[str | None]:
    """The rows in each unit, with "" for bare numbers and None for cells that are no numbers."""
    amounts = Amounts(text)

    def rows_of(cells: Booleans) -> Integers:
        return np.bincount(amounts.kinds, counts * cells, len(amounts.units)).astype(int)

    digits = amounts.digits.fill_null("")
    rows, money = rows_of(np.ones(len(text), bool)), rows_of(matches(digits, _MONEY))
    padded = rows_of(matches(digits, r"0\d+"))
    found: Counter[str | None] = Counter()
    spellings: dict[str, str] = {}
    for kind in np.argsort(-rows, kind="stable"):
        unit, lead = amounts.units[kind], amounts.leads[kind]
        if lead and not has_symbol(lead):
            # Other letters pass if the numbers look like prices. But v1.10 is a version.
            like_money = len(lead) <= 4 and lead not in "vV" and money[kind] > rows[kind] / 2
            if padded[kind] or not (like_money or is_currency(lead)):
                unit = None
        found[unit and spellings.setdefault(_key(unit), unit)] += int(rows[kind])
    return found
