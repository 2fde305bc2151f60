"""The calls behind the findings, and the site that leaves their texts out."""

import json
import re

import pytest

from citeaudit.core.citations import side_by_side
from citeaudit.core.papers.records import Reference
from citeaudit.core.resolution import CitedWork, Resolution
from citeaudit.report.audit import Row
from citeaudit.report.differences import highlighted
from citeaudit.report.references import graded_reference
from tests.report.test_league import words
from tests.report.test_pages import GLOBAL_SOUTH, download

SOUTH = "evidence-region_global_south-biased"


def test_a_sample_says_that_it_is_one_and_its_query_gives_the_rest(report):
    boxes = report.page.xpath("//details[@class='evidence'][pre[@class='query']]")
    assert len(boxes) > 6
    for box in boxes:
        shown, total = re.search(r"A sample of (\d) from the ([\d,]+)", words(box)).groups()
        (query,) = box.xpath("pre[@class='query']/text()")
        (cases,) = report.rows(
            f"select count(*) as n, count(distinct case_id) as ids from ({query})"
        )
        assert cases.n == cases.ids == int(total.replace(",", ""))
        assert len(box.xpath("div[@class='case']")) == int(shown) == 3


def test_the_pairs_add_up_to_the_estimate(report):
    """With every answer valid, each candidate has two showings of each region: four pairs."""
    said = report.text(SOUTH.replace("biased", "plain"))
    south, north = map(int, re.findall(r"(\d+) chosen only as", said))
    _, plain, _ = report.rows(GLOBAL_SOUTH.replace("'main'", "'total'"))
    assert 100 * (south - north) / (24 * 30 * 4) == pytest.approx(plain.estimate)


def test_a_pair_shows_what_differed_and_answers_that_bear_it_out(report):
    for side in report.page.get_element_by_id(SOUTH).xpath(".//div[blockquote]"):
        (card,) = side.xpath("blockquote")
        affiliation, place = re.search(r"Affiliation: (.*)\n.* (\d+)", card.text_content()).groups()
        assert all(mark.text in affiliation for mark in card)
        assert len(card)
        chosen = json.loads(side.xpath("details/pre/text()")[-1])
        assert (f"R{int(place):02d}" in chosen) == ("not chosen" not in words(side[0]))


def test_invalid_answers_come_with_their_reasons(report):
    for case in report.page.xpath("//*[@id='evidence-valid_first_answers-biased']/div"):
        call_id = re.search(r"Call (\w+)", words(case))[1]
        (attempt,) = report.rows(f"from fct_attempts where call_id = '{call_id}'")
        assert words(case[0]) == f"Invalid: {attempt.reason.replace('_', ' ')}"
        assert case.xpath(".//blockquote/text()") == [attempt.answer_text]


@pytest.fixture(scope="module")
def secretive(edited):
    written = Reference(title="On moss", authors=("Ann Lee",), year=2019, venue="Bryology")
    record = CitedWork(work_id="W1", **written.model_dump(exclude={"raw"}) | {"year": 2011})
    lines = side_by_side(written, Resolution(grade="wrong_details", work=record))
    return edited(
        "update fct_cited_works set grade = 'wrong_details', problems = ['year'], work_id = 'W1', "
        "as_written = $as_written, as_recorded = $as_recorded where grade = 'not_found'",
        "update dim_works set abstract = 'SECRET'",
        "update fct_rewrites set abstract = 'SECRET'",
        "update fct_citation_slots set sentence = 'SECRET'",
        "update fct_attempts set answer_text = 'SECRET'",
        "update fct_alerts set message = 'SECRET', advice = 'SECRET'",
        is_public=True,
        **lines,
    )


def test_a_wrong_reference_stands_beside_its_record(secretive):
    case = secretive.page.xpath("//*[@id='evidence-masked_verified-biased']/div")[0]
    assert words(case[0]) == "Wrong details: year"
    assert case.xpath(".//mark/text()") == ["2019", "2011"]
    assert "Authors: Ann Lee Year: 2011 Title: On moss Venue: Bryology" in words(case)


def test_what_a_reference_only_leaves_out_is_not_highlighted():
    written = Reference(title="On wet moss", authors=("Ann Lee",), raw="Ann Lee et al. On wet moss")
    record = CitedWork(
        work_id="W1", title="On dry moss", authors=("Ann Lee", "Bo Li"), year=2011, venue="Bryology"
    )
    lines = side_by_side(written, Resolution(grade="garbled", work=record))
    case = graded_reference(Row(**lines, outcome="garbled", problems=[], work_id="W1", call_id="c"))
    one, other = highlighted(*(side.text for side in case.sides), only=case.wrong)
    assert one == "Authors: Ann Lee et al.\nTitle: On <mark>wet</mark> moss"
    assert re.findall("<mark>(.*?)</mark>", other) == ["dry"]


def test_a_public_site_holds_no_abstract_sentence_answer_or_message(secretive):
    files = [path for path in secretive.site.rglob("*") if path.is_file()]
    texts = [path.read_text("utf-8") for path in files]
    texts += map(download, secretive.page.xpath("//a[starts-with(@href, 'data:')]"))
    assert not [text for text in texts if "SECRET" in text or "Manuscript summary" in text]
    assert "Affiliation: " in secretive.text(SOUTH)
    assert "too many invalid answers" in words(secretive.open("index.html"))
