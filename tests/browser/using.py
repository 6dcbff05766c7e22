"""What a user does on the page."""

from playwright.sync_api import expect

PHONE = {"viewport": {"width": 360, "height": 700}, "is_mobile": True, "has_touch": True}


def shown(page):
    """The position of the row that is being labelled."""
    return int(page.get_attribute("#row", "data-row"))


def move_on(page, *keys, typed=""):
    """Returns the row that was left."""
    row = shown(page)
    page.keyboard.type(typed)
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#row")).not_to_have_attribute("data-row", str(row))
    return row


def go_to(page, screen):
    page.get_by_role("navigation").get_by_role("link", name=screen).click()
    expect(page.get_by_role("region", name=screen)).to_be_visible()


def download(page, button):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    started.value.save_as(name := started.value.suggested_filename)
    return name


def assert_usable(page):
    """Nothing sticks out sideways, every control has a name, and no object is shown as text."""
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    outline = page.locator("body").aria_snapshot()
    for control in "button", "combobox", "searchbox", "link", "option", "img", "progressbar":
        assert f"- {control}\n" not in outline and f"- {control}:" not in outline
    for slip in "[object", "undefined", "NaN":
        assert slip not in outline
