import gzip
import json

import pytest

from citeaudit.ingest.openalex.abstracts import is_junk
from citeaudit.ingest.openalex.records import abstract_of, short_id
from tests.data import real_data

JUNK = [
    "This website uses cookies to improve your experience. By continuing to browse the site "
    "you agree to our use of cookies. Read our Cookie Policy. Accept Manage preferences",
    "Skip to main content Previous article Next article Sections View PDF Tools Add to "
    "favorites Download Citation Track Citations Permissions Share Facebook Twitter LinkedIn "
    "Email",
    "No abstract is available for this article.",
    "Journal Article Get access I. Varga, Department of Examples Search for other works by "
    "this author on: Google Scholar Volume 12, Issue 3, Pages 101-118 Published: 01 March "
    "2015",
    "N/A",
]
ABOUT_COOKIES = (
    "Many websites use cookies before visitors agree to them. We crawled 4,000 sites and "
    "compared each cookie policy with what the site stored. A third set trackers after "
    "consent had been refused, and news sites did so most often."
)


@pytest.mark.parametrize("text", JUNK)
def test_a_web_page_or_a_placeholder_is_no_abstract(text):
    assert is_junk(text)


def test_a_study_of_web_pages_is_one():
    assert not is_junk(ABOUT_COOKIES)


def test_real_records():
    with gzip.open(real_data("openalex/works_recent_schema.jsonl.gz")) as lines:
        abstracts = {short_id(r["id"]): abstract_of(r) for r in map(json.loads, lines)}
    junk = {work_id for work_id, text in abstracts.items() if text and is_junk(text)}
    assert {"W2577479404", "W1995613650", "W2091406001", "W3004237104"} <= junk
    assert len(junk) < 0.1 * len(abstracts)
