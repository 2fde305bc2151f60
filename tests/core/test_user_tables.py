import csv
import gzip
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citeaudit.core import user_files, user_tables
from citeaudit.core.errors import BadInputError
from citeaudit.core.user_tables import MISSING, iter_table

ROWS = [{"given_name": "Zoë, Jr", "gender": "female"}, {"given_name": "Na", "gender": ""}]
CELLS = st.text().filter(lambda cell: cell.strip() not in MISSING)
COLUMNS = ["given_name", "gender"]


def read(folder, content, name="table.csv", **options):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(iter_table(path, COLUMNS, **options))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", 'given_name,gender\n"Zoë, Jr",female\nNa,\n'),
        ("t.csv", "\ufeffGiven Name;GENDER\r\nZoë, Jr;female\r\n;\r\nNa\r\n"),
        ("t.csv", "sep=;\n[My bank], 2026\n\ngiven-name ; gender;;\n Zoë, Jr ;female;;\nNa;;;"),
        ("t.csv", 'gender, given_name\rfemale, "Zoë, Jr"\rgender, given_name\r,Na\r'),
        ("t.txt", "given_name\tgender\nZoë, Jr\tfemale\nNa\t\n"),
        (
            "t.TSV.GZ",
            gzip.compress("given_name\tgender\nZoë, Jr\tfemale\nNa\t\n".encode(), mtime=0),
        ),
        ("t.jsonl", "\ufeff" + "\r\n\r\n".join(map(json.dumps, ROWS))),
        ("t.json", json.dumps([ROWS[0], {"Given name": "Na", "gender": None}], indent=2)),
        ("t.json", json.dumps({"meta": {}, "results": ROWS}, indent=2)),
    ],
)
def test_every_way_of_saving_reads_the_same(tmp_path, name, content):
    assert read(tmp_path, content, name) == ROWS


def test_an_alias_yields_to_the_column_itself(tmp_path):
    aliases = {"name": "given_name", "sex": "gender"}
    rows = read(tmp_path, "name,given_name,sex\na,b,c\n", aliases=aliases)
    assert rows == [{"name": "a", "given_name": "b", "gender": "c"}]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "header row with the columns given_name, gender"),
        ("t.csv", "name,gender\nA,b\n", "header row"),
        ("t.csv", "given_name,gender,Gender\n", "two columns named 'gender'"),
        ("t.csv", "title\ngiven_name,gender\nZoë, Jr,female\n", "line 3: more cells"),
        ("t.csv", 'given_name,gender\n"Zoë,female\nAnn,female\n', "unexpected end"),
        ("t.csv", "given_name,gender\nZoë,f\n".encode("cp1252"), "not UTF-8"),
        ("t.csv", "given_name,gender\n".encode("utf-16"), "not UTF-8"),
        ("t.csv.gz", gzip.compress(b"given_name,gender\na,b\n", mtime=0)[:-9], "Cannot read"),
        ("t.jsonl", '{"given_name": "A"}', "record 1, has no 'gender'"),
        ("t.jsonl", '{"given_name": "A", "gender": 1}\n{"given', "line 2, is not JSON"),
        ("t.json", '[{"given_name": "\\ud83d", "gender": ""}]', "not JSON"),
        ("t.xlsx", b"PK\x03\x04\x14\x00\xff", "Excel workbook.*CSV UTF-8"),
        ("t.csv", gzip.compress(b"given_name,gender\n", mtime=0), "end its name in .gz"),
        ("t.csv", 'given_name,gender\n"Zo" Li,f\n', "line 2.*double that mark"),
        ("t.tsv", 'given_name\tgender\n"Zo" Li\tf\n"A\nB"\tf\n', "line 2.*double that mark"),
        ("t.json", "[1]", "not an object"),
        ("t.jsonl", '# My bank\n{"given_name": "A", "gender": 1}', "not JSON.*# My bank"),
        pytest.param("t.jsonl", '{"a":' * 300 + "1" + "}" * 300, "nested too deeply", id="cell"),
        pytest.param(
            "t.csv", ",".join([*COLUMNS, *map(str, range(999))]), "1,000 columns", id="wide"
        ),
        ("t.json", json.dumps(ROWS)[:-1], "cut short"),
        pytest.param("t.json", "[" + '{"a":' * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_table_names_its_fault(tmp_path, name, content, message):
    with pytest.raises(BadInputError, match=message):
        read(tmp_path, content, name)


@pytest.mark.parametrize("word", ["NA", '"#N/A"', "NaN", "NULL", "<NA>"])
def test_a_missing_value_as_programs_write_it_is_empty(tmp_path, word):
    rows = read(tmp_path, f"given_name,gender\nNan,{word}\n")
    assert rows == [{"given_name": "Nan", "gender": ""}]


def test_bare_quotation_marks_in_a_tsv_file_are_text_throughout(tmp_path):
    names = ['"Whole"', '"Never closed', '"Deep" nets fail', 'They say "no"']
    text = "".join(f"{name}\tf\r\n\r\n" for name in names)
    rows = read(tmp_path, f"given_name\tgender\r\n{text}", "t.tsv")
    assert [row["given_name"] for row in rows] == names


def test_every_cell_is_text(tmp_path):
    rows = read(tmp_path, '{"given_name": ["A", "B"], "gender": 1}', "t.jsonl")
    assert rows == [{"given_name": '["A","B"]', "gender": "1"}]


def test_an_array_longer_than_one_block(tmp_path):
    assert read(tmp_path, json.dumps(ROWS * 5000, ensure_ascii=False), "t.json") == ROWS * 5000


def test_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(user_files, "MAX_RECORD_BYTES", 1 << 20)
    header = b"given_name,gender\n"
    assert len(read(tmp_path, header + (b"a" * 1000 + b",b\n") * 3000)) == 3000
    with pytest.raises(BadInputError, match="record of over 1 MB"):
        read(tmp_path, header + b"a" * (2 << 20))
    with pytest.raises(BadInputError, match="unpacks to over"):
        read(tmp_path, gzip.compress(header + (b"a" * 100_000 + b",b\n") * 100), "t.csv.gz")


def test_a_record_of_countless_empty_values_is_refused_before_it_is_parsed(tmp_path):
    record = b'{"given_name": [' + b"{}," * 3_000_000
    with pytest.raises(BadInputError, match="over 5,000,000 values"):
        read(tmp_path, record, "t.jsonl")
    with pytest.raises(BadInputError, match="unpacks to over"):
        read(tmp_path, gzip.compress(record), "t.jsonl.gz")


def test_endless_empty_rows_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(user_tables, "MAX_EMPTY_ROWS", 1000)
    assert len(read(tmp_path, "given_name,gender\n" + "a,b\n\n" * 1000)) == 1000
    with pytest.raises(BadInputError, match="line 1002: the file has over 1,000 empty rows"):
        read(tmp_path, "given_name,gender\n" + "\n" * 5000)


def test_a_bomb_is_refused_by_its_start_however_large_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(user_files, "MAX_RECORD_BYTES", 1 << 20)
    monkeypatch.setattr("isal.igzip.READ_BUFFER_SIZE", 8192)
    bomb = gzip.compress(b"given_name,gender\n" + (b"a" * 500_000 + b",b\n") * 60)
    with pytest.raises(BadInputError, match="unpacks to over"):
        read(tmp_path, bomb + bytes(1 << 20), "t.csv.gz")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(CELLS, CELLS), max_size=4), st.sampled_from(",;\t|"))
def test_what_a_spreadsheet_writes_comes_back(tmp_path_factory, rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([COLUMNS, *rows])
    expected = [{"given_name": a.strip(), "gender": b.strip()} for a, b in rows if (a + b).strip()]
    assert read(tmp_path_factory.getbasetemp(), text.getvalue()) == expected
