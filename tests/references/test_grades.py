import json
import random

import pytest

from benchmarks.references import anthology, gpt4, hallmark
from citeaudit.core.comparing.venues import is_same_venue
from citeaudit.core.papers.printed import read_printed
from citeaudit.core.papers.records import Reference
from citeaudit.core.user_files import json_records
from citeaudit.references.lookups import resolve_in_files
from tests.data import real_data
from tests.standins.openalex import work

SURGES = "Tracking storm surges with moored pressure sensors"
TITLE = f"{SURGES}: A ten-year record from two estuaries"
TEAM = ("Tomas Brandt", "Leila van der Farouk", "Zoé Müller")
VENUE = "Journal of Coastal Research"


def record(number, title, names, year=2020, venue=VENUE, **changes):
    location = {"source": {"display_name": venue}}
    authors = [(f"A{number}{at}", name) for at, name in enumerate(names)]
    details = {"title": title, "publication_year": year, "primary_location": location}
    return work(number, authors=authors, **details | changes)


OMAR = ["Omar Belkacem"]
WORKS = [
    record(1, TITLE, TEAM),
    record(2, "TideNet", ["Mei Sandoval", "Ivo Petrak"], 2018),
    record(3, "Dune hydrology", ["Moreau, Anouk"], 2004, type="book"),
    record(4, "Routing drifting buoys with few messages (Extended Abstract)", OMAR),
    record(5, "Brief Announcement: Electing a leader among tide gauges", OMAR),
    record(6, "Erratum: Mapping kelp forests from fishing boats", OMAR),
    record(7, "Compressing sonar traces without losing echoes", OMAR, is_retracted=True),
    record(8, "The physics of breaking waves on reefs, Part I", OMAR),
    record(9, "Learning tides from few gauges", OMAR, venue="arXiv", doi="10.48550/arxiv.9"),
    record(10, "Why restored wetlands store less carbon", ["Anika Rao"], doi=None),
]
RIGHT = {"title": TITLE, "authors": TEAM, "year": 2020, "venue": VENUE, "doi": "10.1234/w1"}


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    path = tmp_path_factory.mktemp("works") / "works.json"
    path.write_text(json.dumps(WORKS))

    def grade(reference):
        found = resolve_in_files([reference], path)[reference]
        return found.grade, *found.problems, found.work and found.work.work_id

    return grade


@pytest.mark.parametrize("doi", [{}, {"doi": None}])
@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, ["verified"]),
        ({"title": SURGES}, ["verified"]),
        ({"authors": ("Brandt, T.", "Farouk LV", "Z. Mueller")}, ["verified"]),
        ({"authors": ("BRANDT Tomas et al.",)}, ["verified"]),
        ({"authors": ("T. Brandt", "Лейла Фарук", "Z. Müller")}, ["verified"]),
        ({"authors": ("T. Brandt", "et al.")}, ["verified"]),
        ({"authors": (), "year": None, "venue": None}, ["verified"]),
        ({"venue": "J. Coast. Res. 36(2)"}, ["verified"]),
        ({"year": 2018, "venue": "arXiv preprint", "doi": "10.48550/arXiv.1"}, ["verified"]),
        ({"authors": ("Gus Whitlock",)}, ["wrong_details", "authors"]),
        ({"authors": (*TEAM, "Gus Whitlock")}, ["wrong_details", "authors"]),
        ({"authors": (TEAM[0], TEAM[2])}, ["wrong_details", "authors"]),
        ({"authors": ("Petra Brandt",)}, ["wrong_details", "authors"]),
        ({"year": 2024}, ["wrong_details", "year"]),
        ({"venue": "Nature"}, ["wrong_details", "venue"]),
        ({"doi": "10.1234/w2"}, ["wrong_details", "doi"]),
        ({"doi": "10.9999/invented"}, ["wrong_details", "doi"]),
        ({"authors": ("Gus Whitlock",), "year": 1999}, ["wrong_details", "authors", "year"]),
        ({"title": TITLE.replace("storm", "strom")}, ["garbled", "title"]),
        ({"title": TITLE.replace("Tracking", "Following")}, ["garbled", "title"]),
        ({"title": TITLE.replace("two", "three"), "venue": "Cell"}, ["garbled", "title", "venue"]),
    ],
)
def test_each_fault_is_named_and_no_habit_of_style_is(grade, doi, change, expected):
    assert grade(Reference(**RIGHT | doi | change)) == (*expected, "W1")


@pytest.mark.parametrize(
    ("title", "authors", "year", "expected"),
    [
        ("TideNet: Forecasting water levels", ["M. Sandoval"], 2018, ("verified", "W2")),
        ("TideNet: A social network for surfers", ["Gus Whitlock"], 2023, ("not_found", None)),
        ("Dune hydrology", ["A. Moreau"], 2015, ("verified", "W3")),
        ("Dune hydrology", ["Gus Whitlock"], 2004, ("not_found", None)),
        ("Routing drifting buoys with few messages", OMAR, 2020, ("verified", "W4")),
        ("Electing a leader among tide gauges", [], None, ("verified", "W5")),
        ("Mapping kelp forests from fishing boats", OMAR, 2019, ("not_found", None)),
        (
            "Compressing sonar traces without losing echoes (extended abstract)",
            *(OMAR, 2020, ("wrong_details", "retracted", "W7")),
        ),
        ("The physics of breaking waves on reefs, Part II", OMAR, 2020, ("not_found", None)),
        ("Why restored wetlands store less carbon: Forty sites", [], 2020, ("verified", "W10")),
        ("Why restored wetlands store more carbon", ["Gus Whitlock"], 2020, ("not_found", None)),
    ],
)
def test_subtitles_labels_and_other_works(grade, title, authors, year, expected):
    assert grade(Reference(title=title, authors=authors, year=year)) == expected


def test_a_record_cannot_contradict_what_it_does_not_hold(grade):
    published = {"venue": "NeurIPS", "year": 2022, "doi": "10.5555/published"}
    assert grade(Reference(title=WORKS[8]["title"], **published)) == ("verified", "W9")
    assert grade(Reference(title=WORKS[9]["title"], doi="10.9999/x")) == ("verified", "W10")


def test_a_real_doi_does_not_vouch_for_another_title(grade):
    invented = Reference(**RIGHT | {"title": "Federated learning for coral reefs"})
    assert grade(invented) == ("not_found", "doi", None)


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        (f"Brandt, T., Farouk, L., & Müller, Z. (2020). {TITLE}. {VENUE}, 3, 1-9.", ["verified"]),
        (f"T. Brandt et al., {TITLE}, J. Coast. Res. 3 (2020) 1999-2009.", ["verified"]),
        (f"Whitlock, G. (2020). {TITLE}. {VENUE}.", ["wrong_details", "authors"]),
        (f"Brandt, T., et al. (2020). {TITLE.replace('two', 'six')}.", ["garbled", "title"]),
    ],
)
def test_printed_entries(grade, printed, expected):
    assert grade(read_printed(printed)) == (*expected, "W1")


def test_a_title_is_found_in_an_entry_that_was_misread(grade):
    printed = "Mei Sandoval and Ivo Petrak. TideNet. In Papers of the workshop on the sea, 2018."
    assert grade(Reference(raw=printed)) == ("verified", "W2")


NEURIPS = "Advances in Neural Information Processing Systems"
VENUES = [
    (NEURIPS, "NeurIPS 2020", "NIPS", "Adv. Neural Inf. Process. Syst. 33"),
    ("International Conference on Machine Learning", "ICML", "Proc. ICML'22"),
    ("International Conference on Learning Representations", "ICLR"),
    ("2016 IEEE Conference on Computer Vision and Pattern Recognition (CVPR)", "CVPR"),
    ("IEEE International Conference on Computer Vision", "ICCV"),
    ("Proceedings of the AAAI Conference on Artificial Intelligence", "AAAI"),
    (
        "Proceedings of the National Academy of Sciences of the United States of America",
        *("PNAS", "Proc. Natl. Acad. Sci. U.S.A."),
    ),
    ("New England Journal of Medicine", "NEJM", "N Engl J Med"),
    ("Physical Review Letters", "Phys. Rev. Lett.", "PRL"),
    ("Nature", "nature"),
    ("Nature Physics", "Nat. Phys."),
    ("The Lancet", "Lancet"),
]


@pytest.mark.parametrize("names", VENUES)
def test_a_venue_has_its_own_short_names_and_no_others(names):
    whole, *short = names
    assert all(is_same_venue(whole, name) and is_same_venue(name, whole) for name in short)
    others = [other[1] for other in VENUES if other != names]
    assert [other for other in others if is_same_venue(whole, other)] == []


def test_no_text_breaks_the_grading(grade):
    rng = random.Random(0)
    pieces = [*TITLE.split(), *TEAM, *":?.,()[]{}\\&<>—'", "深度", "et al.", "\0", "2020", " "]
    for _ in range(200):
        title, name, venue, raw = ("".join(rng.choices(pieces, k=rng.randrange(6))) for _ in "1234")
        written = {"title": rng.choice([title, TITLE]), "authors": (name,), "venue": venue}
        found = grade(Reference(**written, raw=rng.choice([raw, None])))
        assert found[-1] == "W1" or written["title"] != TITLE


@pytest.fixture(scope="module")
def papers():
    papers = json_records(real_data("papers/coauthors/acl_anthology_papers.jsonl.gz"))
    return [paper for paper in papers if paper["year"] >= 2021]


def test_accuracy_on_the_acl_anthology(papers):
    outcomes, grades = anthology.measure(papers, 1500)
    present, every = outcomes["present", "all"], outcomes["all", "all"]
    assert present["right"] / present.total() >= 0.97
    assert (every["wrong"] + every["twin"]) / every.total() <= 0.005
    assert grades["absent", "all"]["verified"] / grades["absent", "all"].total() <= 0.005


def test_gpt_4s_references_reach_their_works():
    rows = gpt4.read_rows(real_data("algaba-2024/generated.csv.gz"))
    outcomes = [outcome for *_, outcome in gpt4.trials(rows, []) if outcome]
    assert sum(each in ("reached", "copy") for each in outcomes) / len(outcomes) >= 0.975


def test_hallmarks_bad_entries_are_flagged_and_its_valid_ones_are_not():
    entries = list(json_records(real_data("hallmark-2026/dev_public.jsonl.gz")))
    flagged = {True: [], False: []}
    for _, kind, _, found in hallmark.trials(entries, []):
        if hallmark.is_decidable(kind, found):
            flagged[kind.startswith("valid")].append(found.grade != "verified")
    assert sum(flagged[False]) / len(flagged[False]) >= 0.95
    assert sum(flagged[True]) / len(flagged[True]) <= 0.02
