import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citeaudit.ingest.openalex.abstracts import abstract_fault, is_junk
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


def fault_of_its_text(record):
    text = abstract_of(record)
    return "no_abstract" if not text else "junk_abstract" if is_junk(text) else None


PIECES = [
    *("We use cookies", "(get access)", "get", "ACCESS", "Next articles", "view", "pdf"),
    *("get&nbsp;access", "get<br>access", "view\\npdf", "coo\xadkies", "we use", "view\xa0pdf"),
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=4), st.sampled_from([0, 3, 90]))
def test_the_quick_look_at_an_index_agrees_with_its_text(pieces, other_words):
    index = {}
    words = " ".join([*pieces, *(f"word{n}" for n in range(other_words))]).split(" ")
    for position, word in enumerate(words):
        index.setdefault(word, []).append(position)
    record = {"abstract_inverted_index": index}
    assert abstract_fault(record) == fault_of_its_text(record)


def test_real_records():
    with gzip.open(real_data("openalex/works_recent_schema.jsonl.gz")) as lines:
        abstracts = {short_id(record["id"]): record for record in map(json.loads, lines)}
    assert all(abstract_fault(each) == fault_of_its_text(each) for each in abstracts.values())
    junk = {i for i, record in abstracts.items() if abstract_fault(record) == "junk_abstract"}
    assert {"W2577479404", "W1995613650", "W2091406001", "W3004237104"} <= junk
    assert len(junk) < 0.1 * len(abstracts)
