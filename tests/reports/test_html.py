"""The HTML report, in a browser."""

import re

import pytest
from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import expect, sync_playwright

from support.install_test_dependencies import find_chromium


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        disable_dns_flag = "--host-resolver-rules=MAP * ~NOTFOUND"
        try:
            browser = playwright.chromium.launch(
                executable_path=find_chromium(), args=[disable_dns_flag]
            )
        except PlaywrightError as error:
            if "Executable doesn't exist" not in error.message:
                raise
            pytest.skip("needs Chromium, which tests/support/install_test_dependencies.py installs")
        yield browser


@pytest.fixture
def open_report(browser, run_command, tmp_path):
    """Open the report of `semdiff diff`. Any other request, error, log entry or dialog fails."""
    page, events = browser.new_page(), []
    for event_name in ("request", "pageerror", "console", "dialog"):
        page.on(event_name, lambda event: events.append(event))

    def open_page(*arguments):
        run_command("diff", *arguments, "--report", "r.html")
        page.goto((tmp_path / "r.html").as_uri())
        assert events.pop(0).url == page.url
        return page

    yield open_page
    page.close()
    assert events == []


def test_items_are_sorted_by_severity_with_changes_marked(
    open_report, transcript_directories, return_policy_template
):
    page = open_report(*transcript_directories)
    assert [title[0] for title in page.locator("h2").all_inner_texts()] == list("edcba")
    item = page.locator(".item", has_text="d-returns")
    expect(item.locator("del")).to_have_text("30")
    expect(item.locator("ins")).to_have_text("14")
    expect(item.locator(".full-text .actual p")).to_have_text(return_policy_template.format(14))
    expect(item.locator(".full-text .actual mark")).to_contain_text("**returned** if it is less")
    expect(item.locator(".full-text .actual mark")).to_be_visible()
    expect(page.locator(".config-change ins")).to_have_text("14")


def test_items_are_filtered_by_severity_status_and_text(open_report, transcript_directories):
    page = open_report(*transcript_directories)
    visible_titles = page.locator(".item:visible h2")
    page.get_by_label("medium").uncheck()
    expect(visible_titles).to_have_count(4)
    page.get_by_label("Result").select_option("unchanged")
    expect(visible_titles).to_have_text(["b-spacing.jsonl", "a-same.jsonl"])
    page.get_by_label("Result").select_option("")
    page.get_by_role("searchbox").fill("KETTLE")
    expect(visible_titles).to_have_text(["d-returns.jsonl"])
    expect(page.locator("output")).to_have_text("1 of 5 shown")


def test_page_adapts_to_color_scheme_and_narrow_viewport(open_report, transcript_directories):
    page = open_report(*transcript_directories)

    def get_background_brightness():
        color = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(re.search(r"\d+", color)[0])

    assert get_background_brightness() > 200
    page.emulate_media(color_scheme="dark")
    assert get_background_brightness() < 50
    page.get_by_role("button").click()
    assert get_background_brightness() > 200
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_injected_markup_is_displayed_as_text(open_report, injection_arguments, injection_text):
    page = open_report(*injection_arguments)
    assert page.title() == "semdiff diff failed"
    assert page.locator("img, a, b, main script").count() == 0
    printable_prefix = injection_text.partition("\x1b")[0]
    expect(page.locator(".item .full-text .actual")).to_contain_text(printable_prefix)
