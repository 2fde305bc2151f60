import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citeaudit.core.errors import BadInputError, CiteauditError
from citeaudit.core.records import Record
from citeaudit.warehouse.raw import FORMAT_VERSION, RawStore


class Note(Record):
    text: str


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.text(), min_size=1, max_size=5), st.data())
def test_a_log_cut_at_any_byte_keeps_its_whole_records_and_takes_more(texts, data):
    notes = [Note(text=text) for text in texts]
    with tempfile.TemporaryDirectory() as folder:
        store = RawStore(Path(folder))
        store.append("log", *notes)
        (segment,) = (store.path / "log").iterdir()
        written = segment.read_bytes()
        kept = written[: data.draw(st.integers(0, len(written)))]
        segment.write_bytes(kept)
        store.append("log", Note(text="after"))
        expected = [*notes[: kept.count(b"\n")], Note(text="after")]
        assert list(store.records("log", Note)) == expected
        assert list(store.rows("log")) == [note.model_dump() for note in expected]


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 2), st.text()), max_size=10))
def test_writers_in_any_order_keep_every_record_and_each_one_changes_the_fingerprint(writes):
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        store = RawStore(Path(folder))
        writers = [stack.enter_context(store.segment("log")) for _ in range(3)]
        fingerprints = {store.fingerprint()}
        for writer, text in writes:
            writers[writer].append(Note(text=text))
            fingerprints.add(store.fingerprint())
        by_writer = [text for _, text in sorted(writes, key=lambda write: write[0])]
        assert [note.text for note in store.records("log", Note)] == by_writer
        assert len(fingerprints) == len(writes) + 1


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.text(), max_size=5), st.data())
def test_a_frozen_file_comes_back_whole_and_is_refused_if_cut_anywhere(texts, data):
    notes = [Note(text=text) for text in texts]
    with tempfile.TemporaryDirectory() as folder:
        store = RawStore(Path(folder))
        store.freeze("notes", notes)
        assert store.frozen("notes", Note) == notes
        (file,) = store.path.iterdir()
        file.write_bytes(file.read_bytes()[: data.draw(st.integers(0, file.stat().st_size - 1))])
        with pytest.raises(CiteauditError, match="is damaged"):
            store.frozen("notes", Note)


def test_a_frozen_file_with_any_byte_changed_is_refused_or_reads_the_same(tmp_path):
    store, notes = RawStore(tmp_path), [Note(text=f"Note {number}") for number in range(20)]
    store.freeze("notes", notes)
    (file,) = tmp_path.iterdir()
    whole, refused = file.read_bytes(), 0
    for place, byte in enumerate(whole):
        file.write_bytes(whole[:place] + bytes([byte ^ 0x55]) + whole[place + 1 :])
        try:
            assert store.frozen("notes", Note) == notes
        except CiteauditError:
            refused += 1
    assert refused >= len(whole) - 8  # the header's date and flags mean nothing


def test_damage_inside_a_log_is_never_passed_over(tmp_path):
    store = RawStore(tmp_path)
    store.append("log", Note(text="a"), Note(text="b"))
    (segment,) = (tmp_path / "log").iterdir()
    segment.write_bytes(b"x" + segment.read_bytes())
    with pytest.raises(CiteauditError, match="line 1, is damaged"):
        list(store.rows("log"))


def test_a_frozen_file_is_whole_or_absent_and_never_changes(tmp_path):
    def interrupted():
        yield Note(text="half")
        raise KeyboardInterrupt

    store = RawStore(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        store.freeze("notes", interrupted())
    assert list(tmp_path.iterdir()) == []
    store.freeze("notes", [Note(text="first")])
    store.freeze("notes", [Note(text="second")])
    assert store.frozen("notes", Note) == [Note(text="first")]


def test_a_store_of_a_later_format_is_refused(tmp_path):
    (tmp_path / "FORMAT").write_text(f"{FORMAT_VERSION + 1}\n")
    with pytest.raises(BadInputError, match="Upgrade"):
        RawStore(tmp_path)
