"""Numbers, durations, timestamps and texts as people and programs write them."""

import datetime
import itertools
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from sugar_cli.core.errors import SugarError
from sugar_cli.tables.cells.kinds import kind_of
from sugar_cli.tables.doubts import doubts_about_rows
from sugar_cli.tables.reader import Stream, read_table
from sugar_cli.tables.values import words_of
from tests.tables.samples import parsed

RANDOM = np.random.default_rng(0)
SIZES = RANDOM.permutation(np.arange(100, 900))[:40] * 12.25
SECONDS = RANDOM.integers(1, 5_000_000, 40) + RANDOM.integers(1000, size=40) / 1000


def numbers_of(cells):
    return parsed(cells)[0].numbers[:, 0]


@pytest.mark.parametrize("unit", ["$", "R$", "₩", "CHF", "SEK", "Rs.", "kr", "zł", "R"])
def test_a_currency_and_a_sign_come_in_any_order(unit):
    plus = ["{u}{n}", "{u} {n}", "{n} {u}", "+{u}{n}", " {u}\u00a0{n} "]
    minus = ["-{u}{n}", "{u}-{n}", "{u} -{n}", "({u}{n})", "{u} ({n})", "({n} {u})", "({n}) {u}"]
    minus += ["{u}{n}-", "{n}- {u}", "{n} {u}-", "\u2212{n} {u}", "- {u} {n}"]
    forms = [(1, form) for form in plus] + [(-1, form) for form in minus]
    rows = list(zip(itertools.cycle(forms), SIZES))
    cells = [form.format(u=unit, n=f"{size:,.2f}") for (_, form), size in rows]
    assert numbers_of(cells).tolist() == [sign * size for (sign, _), size in rows]


@pytest.mark.parametrize(
    "form",
    [
        *("{} m²", "{}m2", "{} km/h", "{} µg/m³", "{} °C", "{}‰", "{} sq ft", "{} l/100km", '{}"'),
        *("{}円", "{} руб.", "{} €/m²", "${}/month", "${} USD", "%{}", "{} बार", "₹ {}", "PLN {}"),
    ],
)
def test_any_one_unit_is_read(form):
    assert numbers_of([form.format(n) for n in range(-3, 30)]).tolist() == list(range(-3, 30))


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["$14,927", "$5,000"], [14927, 5000]),
        (["14,900", "950", "1,024", "2,048"], [14900, 950, 1024, 2048]),
        (["$3.459", "$2.999"], [3.459, 2.999]),
        (["14.900 €", "950 €"], [14900, 950]),
        (["$1.50", "$-", "$ -", "-"], [1.5, 0, 0, np.nan]),
        (["(5.0%)", "(2.5)%", "1%"], [-5, -2.5, 1]),
        (["5,-", "12,50", "1.200,–"], [5, 12.5, 1200]),
        (["١٢٫٥", "३", "４２"], [12.5, 3, 42]),
        (["1 day", *(f"{n} Days" for n in range(2, 9))], range(1, 9)),
        (["7", "#SPILL!", "#WERT!", "#¡DIV/0!", "#ЗНАЧ!", "#¿NOMBRE?", "#Н/Д"], [7] + [np.nan] * 6),
    ],
)
def test_amounts_are_read(cells, numbers):
    np.testing.assert_array_equal(numbers_of(cells), numbers)


@pytest.mark.parametrize(
    "form",
    ["INV{}", "INV-{}", "PEN0{}", "R{}", "v1.{}", "Room {}", "{}-star", "#FF{}", "{}@park.org"],
)
def test_codes_are_no_amounts(form):
    assert parsed([form.format(n) for n in range(10, 40)] * 2)[0].columns[0].kind == "category"


@pytest.mark.parametrize("letters", ["AB", "abcdef"])
def test_a_number_and_a_letter_of_a_series_are_a_code(file_of, letters):
    table = read_table(file_of(a=[f"{n}{letter}" for n in range(1, 20) for letter in letters] * 2))
    assert {column.name: column.kind for column in table.x.columns}["a"] == "category"
    assert not table.source.remarks


def test_a_hashtag_is_no_error():
    cells = ["#NEW_IN", "#GETTING_DATA", "#TOP"]
    assert parsed(cells)[0].words[:, 0].tolist() == ["#new_in", "", "#top"]


def test_an_error_cell_is_still_a_category_to_a_model_that_learned_it_as_one(tmp_path):
    book = openpyxl.Workbook()
    for row in ["a", "b"], ["#GETTING_DATA", 1], ["oak", 2], ["elm", 3]:
        book.active.append(row)
    book.active["A2"].data_type = "e"
    book.save(path := tmp_path / "table.xlsx")
    table = read_table(path)
    assert table.x.words[0, 0] == ""
    old = tuple(replace(column, revision=1) for column in table.columns.features)
    [(x, _)] = Stream(path, replace(table.columns, features=old))
    assert x.words[0, 0] == "#getting_data"


def clock(seconds):
    return f"{seconds // 3600:02.0f}:{seconds % 3600 // 60:02.0f}:{seconds % 60:06.3f}"


@pytest.mark.parametrize(
    "write",
    [
        lambda s: pd.Timedelta(seconds=s),
        lambda s: str(pd.Timedelta(seconds=s)),
        lambda s: pd.Timedelta(seconds=s).isoformat(),
        lambda s: str(datetime.timedelta(seconds=s)),
        lambda s: "-" * (s < 0) + clock(abs(s)),
        lambda s: "-" * (s < 0) + f"{abs(s) // 86400:.0f}.{clock(abs(s) % 86400)}",
        lambda s: "-" * (s < 0) + "{}h{}m{}s".format(*clock(abs(s)).split(":")),
        lambda s: "-" * (s < 0) + "PT{}H{}M{}S".format(*clock(abs(s)).split(":")),
        lambda s: f"{int(s / 86400)} days {'-' * (s < 0)}{clock(abs(s) % 86400)}",
    ],
    ids=["Arrow", "pandas", "isoformat", "Python", "Excel", ".NET", "Go", "ISO", "PostgreSQL"],
)
def test_durations_are_seconds(write):
    seconds = (SECONDS * np.resize([1, 1, -1], 40)).tolist()
    x, _ = parsed([write(s) for s in seconds])
    assert x.columns[0].kind == "number"
    np.testing.assert_allclose(x.numbers[:, 0], seconds, rtol=0, atol=1e-5)


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        (["59:30", "1:02:03"], [3570, 3723]),
        (["12:34.5", "00:07.0"], [754.5, 7]),
        (["75:30", "2:15"], [271_800, 8100]),
        (["1.5s", "300ms", "2m", "1h", "250µs", "0s"], [1.5, 0.3, 120, 3600, 0.00025, 0]),
        (["1 year 2 mons 00:00:01", "1 day"], [(365.25 + 60) * 86_400 + 1, 86_400]),
    ],
)
def test_short_and_mixed_durations_are_read(cells, seconds):
    np.testing.assert_allclose(numbers_of(cells), seconds)


@pytest.mark.parametrize(
    ("cell", "time"),
    [
        ("Wed Jan 31 2024 09:05:07 GMT+0100 (Central European Standard Time)", "09:05:07"),
        ("1/31/2024, 9:05:07\u202fPM", "21:05:07"),
        ("Wed, 31 Jan 2024 09:05:07 -0800 (PST)", "09:05:07"),
        ("Wed Jan 31 09:05:07 MSK 2024", "09:05:07"),
        ("Wed Jan 31 09:05:07 2024 +0100", "09:05:07"),
        ("2024-01-31T09:05:07.25+01:00[Europe/Paris]", "09:05:07.25"),
        ("2024-01-31 09:05:07.25 +0100 CET m=+0.000012", "09:05:07.25"),
        ("2024-01-31 09:05:07 +0300 +03", "09:05:07"),
        ("2024-01-31T09:05:07.2500000-05:00", "09:05:07.25"),
        ("/Date(1706688307250+0100)/", "09:05:07.25"),
        ("[31/Jan/2024:09:05:07 -0700]", "09:05:07"),
        ("[Wed Jan 31 09:05:07.250000 2024]", "09:05:07.25"),
        ("2024-01-31 09:05:07,250", "09:05:07.25"),
        ("2024-01-31 09:05:07.25+05:30", "09:05:07.25"),
        ("2024-01-31 09:05:07 America/New_York", "09:05:07"),
        ("2024-01-31 09:05:07 GMT+1", "09:05:07"),
        ("2024-01-31 09:05:07 UTC-3:30", "09:05:07"),
        ("Jan 31 2024  9:05:07:250PM", "21:05:07.25"),
        ("31-JAN-24 09.05.07.250000 PM +01:00", "21:05:07.25"),
        ("2024-01-31-09.05.07.250000", "09:05:07.25"),
        ("2024-01-31_09-05-07", "09:05:07"),
        ("2024:01:31 09:05:07", "09:05:07"),
        ("20240131T090507+0100", "09:05:07"),
        ("20240131090507", "09:05:07"),
        ("20240131 09:05:07", "09:05:07"),
        ("202401310905", "09:05"),
        ("31.01.2024 9.05 Uhr", "09:05"),
        ("2024-01-31 09:05:07 Pacific Standard Time", "09:05:07"),
        ("2024-01-31T09", "09:00"),
        ("January 31st, 2024 9 PM", "21:00"),
        ("09:05 31/01/2024", "09:05"),
        ("2024. 1. 31. 오후 9:05:07", "21:05:07"),
        ("٣١/٠١/٢٠٢٤", "00:00"),
    ],
)
def test_timestamps_keep_their_local_time(cell, time):
    assert numbers_of([cell] * 6)[0] == pd.Timestamp(f"2024-01-31 {time}").timestamp()


def test_stored_times_keep_their_local_time_across_a_change_of_the_clocks():
    local = pd.Series([*pd.date_range("2024-03-01 09:00", periods=20, freq="3D"), None])
    seconds = (local - pd.Timestamp(0)).dt.total_seconds()
    np.testing.assert_array_equal(numbers_of(local.dt.tz_localize("America/New_York")), seconds)


def test_times_in_several_zones_each_keep_their_own():
    times = [datetime.datetime.fromisoformat(f"1970-01-01T09:00{zone}") for zone in ("Z", "+05:30")]
    assert numbers_of(times).tolist() == [9 * 3600] * 2


def test_a_month_and_a_short_year_are_a_date_but_a_missing_year_is_refused():
    months = pd.date_range("2018-01", periods=30, freq="MS")
    assert numbers_of(months.strftime("%b-%y")).tolist() == [month.timestamp() for month in months]
    for form in "%b-%d", "%b %d 10:00:00":
        with pytest.raises(SugarError, match="seems to have no year"):
            parsed(pd.date_range("2018-01-10", periods=90).strftime(form))


def test_serial_numbers_alone_are_dates_only_under_a_dates_name(file_of):
    serials = [45292, 45300.5]
    table = read_table(file_of(OrderDate=serials, salary=serials, days=serials, date=[1, 31]))
    assert table.x.numbers[0, 1:].tolist() == [pd.Timestamp("2024").timestamp(), 45292, 45292, 1]
    assert "'OrderDate' are read as dates" in table.source.remarks[0]


def test_a_declared_date_is_one_whatever_it_looks_like():
    assert kind_of("a", pa.array(["2024", "2025"]), "date", True).kind == "date"


PHRASES = {
    "Chinese": "好 快 难吃 慢 香 贵 赞 差 辣 咸 冷 甜",
    "Korean": "배송이 빨라요 맛있어요 별로예요 좋아요 최고 다시 살게요 느려요 포장 친절 비싸요",
    "Thai": "อร่อย มาก ส่ง เร็ว ช้า ไม่ ดี แพง ถูก ชอบ ร้าน เย็น",
    "Khmer": "ឆ្ងាញ់ ណាស់ លឿន យឺត ល្អ ថ្លៃ ថោក ចូលចិត្ត ហាង ម្ហូប ដឹក មិន",
    "Lao": "ແຊບ ຫຼາຍ ໄວ ຊ້າ ດີ ແພງ ຖືກ ມັກ ຮ້ານ ອາຫານ ສົ່ງ ບໍ່",
    "Burmese": "အရသာ ကောင်း မြန် နှေး ဈေး ကြီး ဆိုင် စား ပို့ ကြိုက် အေး ပူ",
    "Tibetan": "ཞིམ་ པོ་ འདུག་ མགྱོགས་ དལ་ ཡག་ གོང་ ཆེན་ ཟ་ ཁང་ དགའ་ མི་",
    "Arabic": "طَعَام_ لذيذ_ جدا_ سريع_ بطيء_ غالي_ رخيص_ مطعم_ توصيل_ بارد_ سيء_ ممتاز_",
    "Hindi": "खाना_ बहुत_ अच्छा_ तेज़_ धीमा_ महंगा_ सस्ता_ ठंडा_ गरम_ नहीं_ पसंद_ बुरा_",
}


@pytest.mark.parametrize("script", PHRASES)
def test_short_texts_of_any_script_are_text_with_words_in_common(script):
    pairs = itertools.permutations(PHRASES[script].split(), 2)
    x, _ = parsed(["".join(pair).replace("_", " ") for pair in pairs])
    assert x.columns[0].kind == "text"
    assert set(words_of(x.words[0, 0])) & set(words_of(x.words[1, 0]))


def test_names_of_places_and_numbered_clients_are_no_text():
    towns = ["서울특별시", "부산광역시", "กรุงเทพมหานคร", "北京市"] * 9
    assert kind_of("a", pa.array(towns), None, True).kind == "category"
    assert "id" in kind_of("a", pa.array([f"고객{n}" for n in range(30)]), None, True).reason


@pytest.mark.parametrize(
    ("cell", "kind"),
    [
        (lambda n: f"{4 + n % 3} ft {n // 3} in", "numbers"),
        (lambda n: f"{n}-{n + 5}", "numbers"),
        (lambda n: f"{'<>~'[n % 3]}{n}.5", "numbers"),
        (lambda n: f"approx. {n}.25", "numbers"),
        (lambda n: f"{n} {['kg', 'lb', 'oz', 'g', 't'][n % 5]}", "numbers"),
        (lambda n: f"{1 + n % 28} {['janvier', 'février'][n % 2]} {2000 + n}", "dates"),
        (lambda n: f"sent on 2024-03-{1 + n % 28:02} at {n % 24}h", "dates"),
        (lambda n: f"{2000 + n // 4}Q{1 + n % 4}", "dates"),
        (lambda n: f"10.0.{n}.1", None),
        (lambda n: f"+44 20 7946 0{100 + n}", None),
        (lambda n: f"Client {n}", None),
        (lambda n: f"{n * 7919:x}-{n}a", None),
        (lambda n: f"{n} {['Elm', 'Oak'][n % 2]}{'abcdefghijklm'[n % 13]} Street", None),
        (lambda n: f"it came on 2024-03-01 and I paid {n} for it", None),
    ],
)
def test_what_is_nearly_numbers_or_dates_is_pointed_out(file_of, cell, kind):
    table = read_table(file_of(a=[cell(n) for n in range(60)]))
    warnings = [*table.source.remarks, *doubts_about_rows(table)]
    assert [f"looks like {kind}" in warning for warning in warnings] == ([True] if kind else [])
