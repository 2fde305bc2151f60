"""Opens pages in real Chromium, offline."""

import shutil
from contextlib import contextmanager

import pytest

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
]
LAPTOP, PHONE, PAPER = (
    {"width": w, "height": h} for w, h in ((1280, 800), (360, 740), (700, 1000))
)
OPEN_ALL = "document.querySelectorAll('details:not(.table)').forEach(each => each.open = true)"
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
CUT_LABELS = """[...document.querySelectorAll('svg text')].filter(text => {
    const own = text.getBoundingClientRect(), all = text.ownerSVGElement.getBoundingClientRect();
    return own.left < all.left - 1 || own.right > all.right + 1 || own.bottom > all.bottom + 1;
}).map(text => text.textContent)"""


@contextmanager
def browsing():
    """Lends a function that opens a file. A page may neither complain nor ask for anything."""
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=QUIET)
        page = browser.new_page(offline=True)
        faults = []
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda r: r.url.startswith("file:") or faults.append(r.url))

        def visit(path, viewport=LAPTOP, media="screen", colours="light"):
            page.goto("about:blank")
            page.set_viewport_size(viewport)
            page.emulate_media(media=media, color_scheme=colours)
            page.goto(path.as_uri())
            return page

        yield visit
        browser.close()
        assert faults == []


def assert_site_fits_a_phone(visit, reports):
    """One page of each kind, with everything but its tables unfolded, which scroll."""
    kinds = "index.html", "compare.html", "model-*.html", "[!_]*/index.html"
    for path in (max(reports.glob(kind)) for kind in kinds):
        page = visit(path, PHONE)
        page.evaluate(OPEN_ALL)
        assert page.evaluate(OVERFLOW) == 0, path
        assert page.evaluate(CUT_LABELS) == [], path
        assert page.evaluate("window.hit") is None


def first_screen(page):
    return page.evaluate(
        """[...document.querySelectorAll('#lead li')]
            .filter(item => item.getBoundingClientRect().bottom <= innerHeight)
            .map(item => item.innerText).join(' ')"""
    )
