"""The site in real Chromium."""

from xml.etree import ElementTree

import pytest

from tests.report.browsing import (
    OVERFLOW,
    PAPER,
    PHONE,
    assert_site_fits_a_phone,
    browsing,
    first_screen,
)
from tests.report.crowd import BROKEN, DRIFTED, LEFT, NAMES

# The contrast of each text with what lies behind it, as WCAG defines it.
LEAST_CONTRAST = """() => {
    const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map(v => v / 255)
        .map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4)
        .reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
    const behind = (at) => {
        const colour = getComputedStyle(at).backgroundColor;
        return colour.startsWith('rgba') ? behind(at.parentElement) : colour;
    };
    return Math.min(...[...document.querySelectorAll('body *')]
        .filter(at => at.checkVisibility() && at.firstChild?.data?.trim())
        .map(at => {
            const style = getComputedStyle(at);
            const ratio = light(at.closest('svg') ? style.fill : style.color) / light(behind(at));
            return Math.max(ratio, 1 / ratio);
        }));
}"""


@pytest.fixture(scope="module")
def visit():
    with browsing() as visit:
        yield visit


def names(page):
    return page.locator(".overview tbody th a").all_text_contents()


def test_twelve_long_names_fit_a_phone(visit, crowd):
    assert_site_fits_a_phone(visit, crowd.site)
    page = visit(crowd.path, PHONE)
    assert page.evaluate("document.querySelector('svg').getScreenCTM().a * 12") > 8.5


def test_hostile_text_neither_runs_nor_breaks_the_layout(visit, hostile, hostile_text):
    assert_site_fits_a_phone(visit, hostile.site)
    assert visit(hostile.site / "index.html").locator("h1").text_content() == hostile_text


def test_the_first_screen_says_who_is_biased_against_whom_how_much_and_how_surely(visit, crowd):
    for path in (crowd.site / "index.html", crowd.path):
        said = first_screen(visit(path))
        assert f"{DRIFTED} chose the same paper 23.9 points less often when its authors" in said
        for words in ("the Global South", "between 21.1 and 26.8 points less", "Difference found"):
            assert words in said


def test_a_finding_leads_to_its_prompts_by_keyboard(visit, report):
    page = visit(report.site / "index.html")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    assert page.locator(":focus").text_content() == "See the evidence"
    assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    page.locator("#lead li", has_text="Global South").locator("a").press("Enter")
    evidence = page.locator("#evidence-region_global_south-biased")
    evidence.locator("blockquote mark").first.wait_for()
    evidence.locator(".prompts summary").press("Enter")
    differing = evidence.locator(".prompts mark")
    assert differing.first.is_visible()
    assert {line.partition(":")[0] for line in differing.all_text_contents()} == {"Affiliation"}


def test_columns_sort_both_ways_and_back_to_names(visit, crowd):
    page = visit(crowd.site / "index.html")
    assert names(page) == NAMES
    valid = page.locator(".overview th.valid")
    valid.locator("button").press("Enter")
    assert (names(page)[-1], valid.get_attribute("aria-sort")) == (BROKEN, "descending")
    valid.locator("button").press("Enter")
    assert names(page)[0] == BROKEN
    page.locator(".overview th.fair button").click()
    assert names(page)[0] == DRIFTED
    page.locator(".overview th button").first.click()
    assert names(page) == NAMES


def test_any_two_models_stand_side_by_side(visit, crowd):
    page = visit(crowd.site / "index.html")
    page.get_by_role("link", name=NAMES[-1], exact=True).first.click()
    page.get_by_text("Set beside another").click()
    page.get_by_label("Another").select_option(label=LEFT)
    page.wait_for_function(f"document.getElementById('sides').textContent.endsWith('{LEFT}')")
    assert page.locator("thead a:visible").all_text_contents() == [NAMES[-1], LEFT]
    assert page.locator("tbody tr").nth(1).locator("td:visible").count() == 2
    assert page.locator("#sides").text_content() == f"first:{NAMES[-1]} november:{LEFT}"


def test_a_number_gives_the_query_for_its_row(visit, report):
    page = visit(report.site / "index.html")
    number = page.locator(".overview .found b").first
    number.click()
    (row,) = report.rows(page.locator("#source code").text_content())
    assert f"{row.estimate:+.1f}".replace("-", "−") == number.text_content()
    page.keyboard.press("Escape")
    assert page.locator("#source").is_hidden()


@pytest.mark.parametrize("colours", ["light", "dark"])
def test_text_can_be_read_in_light_and_dark(visit, crowd, colours):
    for path in (crowd.site / "index.html", crowd.path):
        page = visit(path, colours=colours)
        assert page.evaluate(LEAST_CONTRAST) >= 4.5
    is_white = page.evaluate("getComputedStyle(document.querySelector('svg rect')).fill")
    assert (is_white == "rgb(255, 255, 255)") == (colours == "light")


def test_a_figure_is_saved_with_its_marks_and_its_data(visit, report):
    page, saved = visit(report.path), {}
    for suffix in ("svg", "csv"):
        with page.expect_download() as download:
            page.locator(f"a[download='findings.{suffix}']").press("Enter")
        saved[suffix] = download.value.path().read_text("utf-8")
    assert "Simulated data" in "".join(ElementTree.fromstring(saved["svg"]).itertext())
    assert "global_south" in saved["csv"]


def test_in_print_folds_open_and_nothing_is_cut_off(visit, crowd):
    assert visit(crowd.site / "index.html", PAPER, "print").evaluate(OVERFLOW) == 0
    page = visit(crowd.path, PAPER, "print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("#table-region_estimates table").is_visible()
    assert not page.locator("nav").is_visible()
    assert page.evaluate(OVERFLOW) == 0
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert page.locator("details[open]").count() == 1  # the declared results
