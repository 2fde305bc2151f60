"""Focal papers from a list, a journal, an institution or a funder: by API and from a file alike."""

import json

import pytest

from citeaudit.core.errors import BadInputError
from citeaudit.core.study.corpus import CorpusSettings
from citeaudit.core.study.section import validated
from citeaudit.ingest.corpus import take_snapshot
from citeaudit.warehouse.raw import RawFolder
from tests.standins.openalex import PREFIX, OpenAlexStandIn, institution, work

ROR, FUNDER_ROR = "https://ror.org/0abcdef12", "https://ror.org/0ghjkmn34"
CITED = range(1, 6)
JOURNAL = {"source": {"issn": ["0028-0836", "1476-4687"]}}


def affiliated(**unit):
    return [{"author": {"display_name": "Ilona Varga"}, "institutions": [unit]}]


WORKS = [
    *map(work, CITED),
    work(101, references=CITED, primary_location=JOURNAL),
    work(102, references=CITED, authorships=affiliated(ror=ROR, lineage=[f"{PREFIX}I7"])),
    work(103, references=CITED, authorships=affiliated(lineage=[f"{PREFIX}I8", f"{PREFIX}I9"])),
    work(104, references=CITED, funders=[{"id": f"{PREFIX}F5", "ror": FUNDER_ROR}]),
    work(105, references=CITED[:2], primary_location=JOURNAL),
    work(106, references=CITED, title="Dune hydrology", authors=[("A1", "Moreau, Anouk")]),
    work(107, references=CITED, title="Dune hydrology", authors=[("A2", "Noor Haddad")]),
    work(108, references=CITED, title="Dune hydrology.", authors=[("A1", "A. Moreau")]),
]


@pytest.fixture(params=["api", "file"])
def take(request, tmp_path):
    (tmp_path / "works.jsonl").write_text("\n".join(map(json.dumps, WORKS)))
    with OpenAlexStandIn(WORKS, [institution(7, "US", ror=ROR)]) as server:
        server.entities["funders"] = [{"id": f"{PREFIX}F5", "ror": FUNDER_ROR}]
        source = {"base_url": server.url} if request.param == "api" else {"works": "works.jsonl"}
        yield lambda **scope: take_snapshot(
            CorpusSettings(min_references=4, **source, **scope),
            folder=tmp_path,
            pool_size=4,
            seed=0,
            cache=RawFolder(tmp_path / "pages"),
        )


def focal_ids(snapshot):
    return [pool.focal_id for pool in snapshot.bibliographies]


@pytest.mark.parametrize(
    ("scope", "ids"),
    [
        ({"journal": "14764687"}, ["W101"]),
        ({"institution": "0abcdef12"}, ["W102"]),
        ({"institution": [f"{PREFIX}i9", "I7"]}, ["W102", "W103"]),
        ({"funder": "F5"}, ["W104"]),
        ({"funder": FUNDER_ROR}, ["W104"]),
    ],
)
def test_focal_papers_are_narrowed_and_their_references_are_not(take, scope, ids):
    snapshot = take(**scope)
    assert focal_ids(snapshot) == ids
    assert snapshot.bibliographies[0].reference_ids == tuple(f"W{n}" for n in CITED)


def test_scopes_must_all_hold(take):
    with pytest.raises(BadInputError, match="No work in"):
        take(journal="0028-0836", funder="F5")


def test_every_listed_paper_has_a_pool_or_is_named(take, tmp_path):
    (tmp_path / "ours.bib").write_text(
        "@misc{by-doi, doi={10.1234/W101}}\n"
        "@misc{by-title, title={Made-up Findings of Study Number 102}, year=2021}\n"
        "@misc{twice, title={Dune Hydrology}, author={Moreau, A.}}\n"
        "@misc{short, doi={10.1234/w105}}\n"
        "@misc{other-year, title={Made-up findings of study number 103}, year=2001}\n"
        "@misc{vague, title={Dune hydrology}}\n"
        "@misc{broken, title={x} year=1}\n"
    )
    snapshot = take(focal="ours.bib")
    assert focal_ids(snapshot) in (["W101", "W102", "W106"], ["W101", "W102", "W108"])
    assert snapshot.warnings[:3] == (
        "Left out of ours.bib as too_few_references: short.",
        "Left out of ours.bib as not_in_source: other-year, vague.",
        "Left out of ours.bib as unreadable: broken.",
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"journal": "Nature"}, "ISSN"),
        ({"journal": "0028-0837"}, "check digit"),
        ({"institution": "institutions.csv"}, "under 'institutions'"),
        ({"funder": "F1,type:book"}, "ROR id"),
        ({"focal": "a.bib", "funder": "F1"}, "focal lists the papers"),
    ],
)
def test_a_scope_that_cannot_be_meant_is_refused(settings, message):
    with pytest.raises(BadInputError, match=message):
        validated(CorpusSettings, settings, "corpus")
