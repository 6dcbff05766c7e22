"""Any keyboard, any script, many classes, and pictures."""

from pathlib import Path

import pandas as pd
from PIL import Image
from playwright.sync_api import expect

from tests.browser.using import PHONE, assert_usable, go_to, move_on, shown

MARKUP = "<img src=x onerror=alert(1)>"


def test_keys_in_other_layouts_and_input_methods_among_150_classes(label, visit):
    names = [MARKUP, "Ёлка", *(f"class {a}{b}" for a in "abcdefghijklm" for b in "abcdefghijkl")]
    texts = [
        f"שלום עולם, זו שורה {row} {row % 7} {MARKUP} {'טקסט ארוך ' * 30} {'ארוך' * 30}"
        for row in range(400)
    ]
    frame = pd.DataFrame({f"<b>{MARKUP}": pd.Series(texts), "kind": pd.Series(names[:150])})
    frame.to_csv("table.csv", index=False)
    page = visit(label("table.csv", "--label", "kind", "--encoder", "words")[1].address)
    browser, last = page.context.new_cdp_session(page), page.locator("#last")

    def press(key, code, modifiers=0):
        event = {"key": key, "code": code, "modifiers": modifiers}
        browser.send("Input.dispatchKeyEvent", event | {"type": "rawKeyDown"})
        browser.send("Input.dispatchKeyEvent", event | {"type": "keyUp"})

    def compose(text):
        browser.send(
            "Input.imeSetComposition", {"text": text, "selectionStart": 1, "selectionEnd": 1}
        )

    assert page.locator(".text p").evaluate("p => getComputedStyle(p).direction") == "rtl"
    page.set_viewport_size({"width": 800, "height": 300})
    page.keyboard.press("PageDown")
    expect(page.locator("#row h2")).not_to_be_in_viewport()
    row = shown(page)
    press("&", "Digit1")  # French
    expect(last).to_have_text(f"Saved as {MARKUP}")
    press("я", "KeyZ", modifiers=2)  # Ctrl-Z in Russian
    expect(last).to_have_text(f"Undid {MARKUP}")
    assert shown(page) == row
    press("٢", "Digit2")  # Arabic
    expect(last).to_have_text("Saved as class aa")
    move_on(page, "Shift+Digit1")
    expect(last).to_have_text("Saved as class aj")
    move_on(page, "Enter", typed="ел")
    expect(last).to_have_text("Saved as Ёлка")
    move_on(page, "ArrowDown", "Enter", typed="cl k")
    expect(last).to_have_text("Saved as class kb")

    row = shown(page)
    compose("ねこ")
    page.keyboard.press("Enter")  # this one is for the input method
    browser.send("Input.insertText", {"text": "猫"})
    expect(page.get_by_role("option", name="New class: 猫")).to_be_visible()
    assert move_on(page, "Enter") == row
    expect(last).to_have_text("Saved as 猫")
    compose("３")
    browser.send("Input.insertText", {"text": "３"})
    expect(last).to_have_text("Saved as class ab")

    for each in page, visit(page.url, **PHONE):
        for screen, part in {"Review": "li", "Progress": "tbody tr", "Label": ".text"}.items():
            go_to(each, screen)
            expect(each.locator(f"#{screen.lower()} {part}").first).to_be_visible()
            assert not each.locator("img").count()
            assert_usable(each)


def test_pictures_are_shown_and_reviewed_in_a_grid(label, visit):
    for number, folder in enumerate(["red", "blue", "", "", ""]):
        Path("photos", folder).mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (40 + number, 30), folder or "grey").save(
            Path("photos", folder, f"{number}.tif")
        )
    page = visit(label("photos")[1].address)
    expect(page.locator("#row img")).to_have_js_property("naturalHeight", 30)
    move_on(page, "2")
    go_to(page, "Review")
    expect(page.locator("#answers.grid img")).to_have_count(3)
    page.locator("#answers .label").first.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("Its label is red.")
    assert_usable(page)
    page.keyboard.press("1")
    expect(page.locator("#answers .label").first).to_have_text("blue")
    expect(page.locator("#answers .label").first).to_be_focused()
    page.keyboard.press("Control+z")
    expect(page.locator("#answers .label").first).to_have_text("red")
