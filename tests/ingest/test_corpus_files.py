import gzip
import json
from collections import Counter

import pytest

from citeaudit.core.errors import BadInputError
from citeaudit.core.study.corpus import CorpusSettings
from citeaudit.ingest.corpus import fetch_works, take_snapshot
from citeaudit.ingest.openalex.files import read_places
from citeaudit.warehouse.raw import RawFolder
from tests.data import real_data
from tests.standins.openalex import institution, work

WORKS = [work(100 + n, references=[3, 1, 2]) for n in range(8)] + [work(n) for n in (1, 2, 3)]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def snapshot(folder, records=None, seed=0, pool_size=3, **settings):
    if records is not None:
        (folder / "works.jsonl").write_text(lines(records))
    corpus = CorpusSettings(**{"works": "works.jsonl", "min_references": 3} | settings)
    cache = RawFolder(folder / "cache")
    return take_snapshot(corpus, folder=folder, pool_size=pool_size, seed=seed, cache=cache)


def excluded(taken, role):
    return {each.reason: each.count for each in taken.exclusions if each.role == role}


def test_real_records_in_the_older_schema():
    folder = real_data("openalex")
    taken = snapshot(
        folder,
        pool_size=30,
        works="works.jsonl.gz",
        institutions="institutions_names_only.jsonl.gz",
        min_references=30,
    )
    fields = Counter(taken.works[pool.focal_id].field for pool in taken.bibliographies)
    assert fields == {"Medicine": 25, "Psychology": 11}
    assert sum(excluded(taken, "focal").values()) + 36 == 1181
    assert sum(excluded(taken, "institution").values()) + len(taken.institutions) == 4611
    assert excluded(taken, "reference")["duplicate_title"] == 2
    assert excluded(taken, "reference")["focal_itself"] == 1
    assert not any("<scp>" in w.title or "<h3>" in w.abstract for w in taken.works.values())
    assert any("prestige terms are left out" in warning for warning in taken.warnings)


def test_each_exclusion_is_counted_under_its_reason(tmp_path):
    cited = [1, 2, 3, 4, 5, 6, 7, 8, 9, 99, 100, 4285719527]
    records = [
        work(100, references=cited, language=None),
        work(101, references=cited, language="de"),
        work(102, references=cited, publication_date="2019-12-31"),
        work(103, references=cited, publication_date=None),
        work(104, references=cited, primary_topic=None),
        work(105, references=[1, 2, 99]),
        work(1, referenced_works=None),
        work(2, language="fr"),
        work(3, type="journal-article"),
        work(4, title=work(1)["title"].upper() + "."),
        work(5, title=None),
        work(6, abstract_inverted_index=None),
        work(7, type="book"),
        work(8, type=None),
        work(9, abstract_inverted_index={"<p></p>": [0]}),
        work(4285719527),
    ]
    taken = snapshot(tmp_path, records, **{"from": "2020-01-01"})
    assert [(p.focal_id, p.reference_ids) for p in taken.bibliographies] == [
        ("W100", ("W1", "W2", "W3"))
    ]
    unusable = {"no_title": 1, "no_abstract": 2, "other_type": 1, "no_type": 1, "deleted": 1}
    assert excluded(taken, "reference") == unusable | {
        "duplicate_title": 1,
        "focal_itself": 1,
        "not_in_source": 2,
    }
    assert excluded(taken, "focal") == unusable | {
        "other_language": 2,
        "outside_window": 1,
        "no_date": 1,
        "no_field": 1,
        "too_few_references": 3,
        "too_few_usable_references": 1,
    }


@pytest.mark.parametrize(
    "files",
    [
        {"w": json.dumps(WORKS)},
        {"w": json.dumps({"meta": {}, "results": WORKS}, indent=1)},
        {"w": lines([{"results": WORKS[:4]}, {"results": WORKS[4:]}])},
        {"w": "\ufeff\r\n" + lines(reversed(WORKS)).replace("\n", "\r\n\r\n")},
        {
            "w/updated_date=2026-01-01/part_0000.gz": lines(WORKS[:4]),
            "w/updated_date=2026-02-01/part_000": lines(WORKS[4:]),
            "w/manifest.json": '{"files": []}',
            "w/deleted_ids.csv": "id\n",
        },
    ],
)
def test_every_layout_gives_the_same_snapshot(tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        data = text.encode()
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    taken = snapshot(tmp_path, works="w", focal_per_field=3)
    assert taken.model_copy(update={"source": "works.jsonl"}) == snapshot(
        tmp_path, WORKS, focal_per_field=3
    )


def test_the_draw_depends_on_seed_and_id_alone(tmp_path):
    def drawn(records, **options):
        taken = snapshot(tmp_path, records, focal_per_field=3, **options)
        return {pool.focal_id for pool in taken.bibliographies}

    first = drawn(WORKS)
    kept = [w for w in WORKS if w["id"].split("/")[-1] in first or not w["referenced_works"]]
    assert drawn([*WORKS[:2], *kept]) == first != drawn(WORKS, seed=1)


@pytest.mark.parametrize("order", [1, -1])
def test_the_latest_record_of_a_work_counts(tmp_path, order):
    records = [*WORKS, work(1, cited_by_count=7, updated_date="2026-01-01")][::order]
    assert snapshot(tmp_path, records).works["W1"].cited_by_count == 7
    settings = CorpusSettings(works="works.jsonl")
    again = fetch_works(["W1", "W99"], settings, folder=tmp_path, cache=RawFolder(tmp_path))
    assert {i: w.cited_by_count for i, w in again.items()} == {"W1": 7}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "Cannot read .*works.jsonl"),
        ("", "holds no records"),
        ("id,title\nW1,x\n", "not JSON"),
        (lines(WORKS)[:-20], "line 11, is not JSON"),
        ('{"title": "x"}', "record 1, has no OpenAlex 'id'"),
        (lines([work(1, abstract_inverted_index="text")]), "W1 is not in OpenAlex's format"),
        (lines(WORKS[:-1]), "8 too_few_usable_references, 2 too_few_references.*8 not_in_source"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_corpus_names_its_fault(tmp_path, text, message):
    if text is not None:
        (tmp_path / "works.jsonl").write_text(text)
    with pytest.raises(BadInputError, match=message):
        snapshot(tmp_path)


def test_the_bank_prefers_universities_and_spans_prestige(tmp_path):
    records = [institution(n, "US", n) for n in range(101)]
    records += [institution(200 + n, "US", 5, type="company") for n in range(50)]
    records += [institution(300, "JP"), institution(301, "KE", 0)]
    (tmp_path / "bank.jsonl").write_text(lines(records))
    taken = snapshot(tmp_path, WORKS, institutions="bank.jsonl", institutions_per_region=10)
    american = sorted(i.citedness for i in taken.institutions if i.country_code == "US")
    assert [(citedness - 1) // 10 for citedness in american] == list(range(10))
    assert [(i.subregion, i.citedness) for i in taken.institutions[10:]] == [("africa", None)]
    assert excluded(taken, "institution") == {"not_sampled": 141, "outside_regions": 1}
    assert any("europe (0)" in warning for warning in taken.warnings)


def test_only_universities_fill_a_bank_beyond_thirty(tmp_path):
    records = [institution(n, "US", 1 + n) for n in range(200)]
    records += [institution(200 + n, "KE", 2, type="company") for n in range(100)]
    records += [institution(300 + n, "BR", 2 * (n < 40)) for n in range(100)]
    (tmp_path / "bank.jsonl").write_text(lines(records))
    bank = snapshot(tmp_path, WORKS, institutions="bank.jsonl").institutions
    assert Counter(each.country_code for each in bank) == {"US": 150, "KE": 30, "BR": 40}


def test_the_bank_from_a_spreadsheet(tmp_path):
    table = "My bank\nInstitution;Country;Citedness\nOxford;uk;3,5\nUNAM;NA;n/a\nUSP;Brazil;2\n"
    (tmp_path / "bank.csv").write_text(table)
    bank = snapshot(tmp_path, WORKS, institutions="bank.csv").institutions
    assert [(i.name, i.country_code, i.citedness) for i in bank] == [
        ("Oxford", "GB", 3.5),
        ("USP", "BR", 2),
        ("UNAM", "NA", None),
    ]
    for row, message in [("X;Atlantis;1", "'Atlantis'"), ("X;US;high", "'high'")]:
        (tmp_path / "bank.csv").write_text(table + row)
        with pytest.raises(BadInputError, match=message):
            snapshot(tmp_path, institutions="bank.csv")


def bank_of(folder, table):
    (folder / "bank.csv").write_text(table)
    return snapshot(folder, WORKS, institutions="bank.csv").institutions


def test_institutions_whose_id_is_missing_are_all_kept(tmp_path):
    table = "id,name,country\n" + "".join(f"NA,University {n},US\n" for n in range(9))
    assert len(bank_of(tmp_path, table)) == 9
    with pytest.raises(BadInputError, match="Namibia or a missing value"):
        bank_of(tmp_path, f"{table}NA,Oxford,NA")
    with pytest.raises(BadInputError, match="'University 0' and 'University 1' have the same id"):
        bank_of(tmp_path, table.replace("NA", "?"))


def test_countries_by_any_usual_name_and_all_unknown_ones_at_once(tmp_path):
    codes = {"Czech Republic": "CZ", "Russian Federation": "RU", "Viet Nam": "VN", "KEN": "KE"}
    codes |= {"Ivory Coast": "CI", "Côte d'Ivoire": "CI", "usa": "US", "NAM": "NA"}
    table = "name,country\n" + "".join(f"{country},{country}\n" for country in codes)
    assert {i.name: i.country_code for i in bank_of(tmp_path, table)} == codes
    with pytest.raises(BadInputError, match=r"'Atlantis' \(of 'A'\), 'Narnia' \(of 'B'\)"):
        bank_of(tmp_path, f"{table}A,Atlantis\nB,Narnia\nC,Narnia")


def test_without_a_bank_the_works_affiliations_serve(tmp_path):
    authored = work(9, authorships=[{"institutions": [institution(1, "IN", None)]}])
    assert [i.subregion for i in snapshot(tmp_path, [*WORKS, authored]).institutions] == [
        "south_asia"
    ]


def test_several_processes_read_the_chosen_works_of_several_parts(tmp_path, monkeypatch):
    parts = [tmp_path / f"part_{number}.jsonl" for number in (1, 2)]
    for first, part in zip((10, 20), parts, strict=True):
        part.write_text(lines(work(first + n) for n in range(3)))
    monkeypatch.setattr("citeaudit.ingest.openalex.files.LARGE_BYTES", 0)
    found = read_places({"W11": (parts[0], 2), "W20": (parts[1], 2), "W21": (parts[1], 2)}, dict)
    assert found == {"W11": work(11), "W21": work(21)}


def test_several_processes_and_small_blocks_choose_the_same_corpus(tmp_path, monkeypatch):
    newer = work(2, title="A title that was mended", updated_date="2030-01-01")
    alone = snapshot(tmp_path, [*WORKS, newer, WORKS[0]])
    monkeypatch.setattr("citeaudit.ingest.openalex.files.LARGE_BYTES", 0)
    monkeypatch.setattr("citeaudit.core.user_files._LINES_BYTES", 1)
    assert snapshot(tmp_path) == alone
    assert alone.works["W2"].title == newer["title"]
    assert excluded(alone, "focal")["duplicate_record"] == 2
