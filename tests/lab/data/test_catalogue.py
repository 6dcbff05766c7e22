from pathlib import Path

from sugar_cli.cli.fetch_data import fetch_data
from sugar_cli.lab.data.catalogue import CATALOGUE
from sugar_cli.lab.data.recipes import DIGIT_RECIPES, SHAPE_RECIPES


def test_the_sizes_are_the_published_ones():
    usual = (10_000, 2_000, 50_000)
    assert {name: (entry.class_count, entry.sizes) for name, entry in CATALOGUE.items()} == {
        "mnist": (10, (50_000, 10_000, 10_000)),
        "rectangles": (2, (1_000, 200, 50_000)),
        "rectangles-images": (2, usual),
        "convex": (2, (7_000, 1_000, 50_000)),
        "mnist-basic": (10, usual),
        "mnist-rot": (10, usual),
        "mnist-back-rand": (10, usual),
        "mnist-back-image": (10, usual),
        "mnist-rot-back-image": (10, usual),
        "g50c": (2, (550, 0, 0)),
        "text": (2, (1_946, 0, 0)),
        "uspst": (10, (2_007, 0, 0)),
        "mnist-turning": (10, (54_000, 2_000, 10_000)),
    }


def test_every_promised_substitute_has_a_recipe():
    promised = [entry for entry in CATALOGUE.values() if entry.substitute]
    from_digits = {entry.name for entry in promised if entry.from_digits}
    assert from_digits == {*DIGIT_RECIPES, "mnist-turning"}
    assert {entry.name for entry in promised} - from_digits == {*SHAPE_RECIPES, "g50c"}


def test_plain_http_and_the_web_archive_follow_the_published_address():
    folder = "www.iro.umontreal.ca/~lisa/icml2007data/"
    assert CATALOGUE["mnist-back-rand"].parts[0][0].folders == (
        f"https://{folder}",
        f"http://{folder}",
        f"https://web.archive.org/web/20180519112150/http://{folder}",
    )


def test_the_documented_download_size_is_the_catalogues():
    total = sum(part[0].size for entry in CATALOGUE.values() for part in entry.parts)
    manual = (Path(__file__).parents[3] / "docs/reproducing.md").read_text(encoding="utf-8")
    for text in manual, fetch_data.help:
        assert f"about {total / 1e6:.0f} MB" in text
