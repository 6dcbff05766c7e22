from pathlib import Path

import pytest

from sugar_cli.core.errors import SugarError
from tools.docs.blocks import BLOCKS
from tools.docs.markers import outdated_pages, refill

ROOT = Path(__file__).parents[2]
PAGE = "Before\n<!-- generated: one -->\nold\n<!-- end generated -->\nAfter\n"


def test_the_readme_and_docs_show_the_reference_results():
    assert list(outdated_pages(ROOT, BLOCKS)) == [], "They have drifted. Run: make docs"


def test_every_verdict_is_in_the_docs():
    text = (ROOT / "docs/appendix/paper-results.md").read_text(encoding="utf-8")
    assert "<!-- generated: sugar-verdicts -->" in text
    assert "<!-- generated: embednn-verdicts -->" in text


def test_only_the_inside_of_a_block_changes():
    blocks = {"one": lambda: r"new \1"}
    once = refill(PAGE * 2, blocks)
    assert once == PAGE.replace("old", "\nnew \\1\n") * 2
    assert refill(once, blocks) == once


def test_a_changed_number_is_found(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "README.md").write_text(refill(PAGE, {"one": lambda: "2.00"}))
    (tmp_path / "docs" / "a.md").write_text(refill(PAGE, {"one": lambda: "2.01"}))
    assert list(outdated_pages(tmp_path, {"one": lambda: "2.00"})) == [tmp_path / "docs" / "a.md"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PAGE.replace("one", "ones"), "Did you mean 'one'"),
        (PAGE.replace("<!-- end generated -->", "") + PAGE, "lacks its closing line"),
    ],
)
def test_a_broken_block_is_refused(text, message):
    with pytest.raises(SugarError, match=message):
        refill(text, {"one": str})


def test_a_block_in_the_appendix_is_filled_with_links_that_work_from_there(tmp_path):
    page = tmp_path / "docs/appendix/results.md"
    page.parent.mkdir(parents=True)
    page.write_text("<!-- generated: links -->\n<!-- end generated -->\n")
    (tmp_path / "README.md").write_text("")
    blocks = {"links": lambda: "![a](docs/a.png) [b](README.md#b) [c](https://example.org/c)"}
    links = "![a](../a.png) [b](../../README.md#b) [c](https://example.org/c)"
    assert links in outdated_pages(tmp_path, blocks)[page]


def test_every_block_is_on_some_page():
    pages = ROOT / "README.md", *ROOT.glob("docs/**/*.md")
    text = "".join(page.read_text(encoding="utf-8") for page in pages)
    assert [name for name in BLOCKS if f"<!-- generated: {name} -->" not in text] == []
