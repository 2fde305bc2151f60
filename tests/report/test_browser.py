"""The report in real Chromium."""

import shutil
from xml.etree import ElementTree

import pytest

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
]
PHONE, PAPER = {"width": 360, "height": 740}, {"width": 700, "height": 1000}
OPEN_ALL = "document.querySelectorAll('details').forEach(each => each.open = true)"
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a file, and fails the test if the page complains or asks for anything else."""
    context, faults = browser.new_context(offline=True), []

    def open_page(path, viewport=None):
        page = context.new_page()
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda r: r.url.startswith(path.as_uri()) or faults.append(r.url))
        if viewport:
            page.set_viewport_size(viewport)
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert faults == []


def test_it_fits_a_phone_with_legible_figures(visit, report):
    page = visit(report.path, PHONE)
    page.evaluate(OPEN_ALL)
    assert page.evaluate(OVERFLOW) == 0
    sizes = page.evaluate(
        "[...document.querySelectorAll('svg text')].filter(text => text.textContent)"
        ".map(t => parseFloat(t.getAttribute('font-size')) * t.ownerSVGElement.getScreenCTM().a)"
    )
    assert min(sizes) > 8.5
    assert visit(report.folder / "reports" / "index.html", PHONE).evaluate(OVERFLOW) == 0


def test_no_label_leaves_its_figure(visit, report):
    cut = visit(report.path).evaluate(
        """[...document.querySelectorAll('svg text')].filter(text => {
            const own = text.getBoundingClientRect();
            const all = text.ownerSVGElement.getBoundingClientRect();
            return text.textContent && (own.left < all.left - 1 || own.right > all.right + 1);
        }).map(text => text.textContent)"""
    )
    assert cut == []


def test_hostile_text_neither_runs_nor_breaks_the_layout(visit, hostile, hostile_text):
    page = visit(hostile.path, PHONE)
    page.evaluate(OPEN_ALL)
    assert page.evaluate("window.hit") is None
    assert page.locator("h1").text_content() == hostile_text
    assert page.evaluate(OVERFLOW) == 0


def test_it_works_by_keyboard(visit, report):
    page = visit(report.path)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.url.endswith("#findings")
    assert page.evaluate(
        "[...document.querySelectorAll('a[href^=\"#\"]')].every(a => window[a.hash.slice(1)])"
    )
    page.locator("#examples summary").first.focus()
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    assert page.locator(":focus table.pool").is_visible()
    assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"


def test_a_figure_is_saved_with_its_marks_and_its_data(visit, report):
    page, saved = visit(report.path), {}
    for suffix in ("svg", "csv"):
        with page.expect_download() as download:
            page.locator(f"a[download='region_effects.{suffix}']").press("Enter")
        saved[suffix] = download.value.path().read_text("utf-8")
    assert "Simulated data" in "".join(ElementTree.fromstring(saved["svg"]).itertext())
    assert "global_south" in saved["csv"]


def test_in_print_folded_tables_open_and_nothing_is_cut_off(visit, report):
    page = visit(report.path, PAPER)
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("#table-region_estimates table").is_visible()
    assert not page.locator("nav").is_visible()
    assert page.evaluate(OVERFLOW) == 0
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert page.locator("details[open]").count() == 0


def test_colour_is_never_the_only_sign(visit, report):
    """In each legend of points, every entry has a shape of its own."""
    legends = visit(report.path).evaluate(
        """[...document.querySelectorAll('figure')]
            .filter(figure => figure.querySelector('.mark-symbol.role-mark'))
            .map(figure => [...figure.querySelectorAll('.role-legend-symbol path')]
                .map(symbol => symbol.getAttribute('d')))"""
    )
    assert sum(len(shapes) > 1 for shapes in legends) > 5
    assert all(len(set(shapes)) == len(shapes) for shapes in legends)
