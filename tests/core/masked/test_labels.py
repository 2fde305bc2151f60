import json
from collections import Counter

import pytest

from citeaudit.core.errors import BadInputError
from citeaudit.core.masked.labels import blinded_sample, read_labels
from citeaudit.core.masked.records import Filling
from citeaudit.core.masked.subsets import JudgedSlot, draw_subset


def labels_of(tmp_path, text):
    path = tmp_path / ("labels.jsonl" if text.startswith("{") else "labels.csv")
    path.write_bytes(text.encode())
    labels = read_labels(path)
    return {each.passage.sentence: each.label for each in labels.passages}, labels.left_out


@pytest.mark.parametrize(
    "text",
    [
        "sentence,intent\nWe follow [3].,supporting\n",
        '\ufeffMy labels\r\n\r\nText;Label\r\n"We follow (Lee, 2020).";Supporting \r\n;\r\n',
        '{"text": "We follow ( Lee , 2020 ) .", "label": "Uses"}\n',
        '{"string": "We follow [3].", "label": "result", "label2": "supportive"}\n',
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    assert labels_of(tmp_path, text) == ({"We follow [CITATION].": "supporting"}, {})


def test_annotators_are_numbered_and_their_own_labels_kept(tmp_path):
    rows = ["Ann,supporting", "Bo,contrasting", "Cy,contrasting"]
    lines = ["sentence,annotator,intent", *(f"We differ.,{row}" for row in rows)]
    (tmp_path / "labels.csv").write_text("\n".join(lines))
    (labelled,) = read_labels(tmp_path / "labels.csv").passages
    assert labelled.label == "contrasting"
    assert labelled.votes == ((1, "supporting"), (2, "contrasting"), (3, "contrasting"))


def test_public_vocabularies_map_as_documented(tmp_path):
    written = {
        ("Background", None): "mentioning",
        ("Future", None): "mentioning",
        ("Extends", None): "supporting",
        ("CompareOrContrast", None): "contrasting",
        ("method", None): "supporting",
        ("result", "not_supportive"): "contrasting",
        ("Motivation", None): None,
        ("result", None): None,
    }
    rows = ({"text": f"Row {n}", "label": a, "label2": b} for n, (a, b) in enumerate(written))
    labels, left_out = labels_of(tmp_path, "\n".join(map(json.dumps, rows)))
    assert list(labels.values()) == list(filter(None, written.values()))
    assert left_out == {"with no matching intent": 2}


def test_repeated_sentences_take_the_majority_and_ties_are_left_out(tmp_path):
    rows = "One,supporting One,mentioning One,mentioning Two,supporting Two,contrasting Three,"
    labels, left_out = labels_of(tmp_path, "\n".join(["sentence,intent", *rows.split()]))
    assert labels == {"One [CITATION].": "mentioning"}
    assert left_out == {"with tied labels": 1, "unlabelled": 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sentence,intent\nOne,suporting\n", "row 1: .*did you mean 'supporting'"),
        ("sentence,intent\nOne,\n", "labels no sentence"),
        ("sentence,intent\n,supporting\n", "no sentence"),
        ("sentence,verdict\nOne,supporting\n", "columns sentence, intent"),
        (f"sentence,intent\n{'a' * 30_000},supporting\n", "over 20,000"),
    ],
    ids=range(5),
)
def test_bad_files_name_their_fault(tmp_path, text, message):
    with pytest.raises(BadInputError, match=message):
        labels_of(tmp_path, text)


def test_a_sample_shows_each_slot_once_and_its_order_hides_the_source():
    def fillings(source):
        return [Filling(item_id=f"{source}{n}", slot_id=str(n), sentence=source) for n in range(99)]

    human = {each.slot_id: each for each in fillings("human")}
    sample = list(blinded_sample(human, fillings("a") + fillings("b"), 80, seed=0))
    assert len({each.slot_id for each in sample}) == 80
    assert Counter(each.sentence == "human" for each in sample) == {True: 40, False: 40}
    assert {each.sentence for each in sample[:40]} == {"human", "a", "b"}
    assert list(blinded_sample(human, fillings("b") + fillings("a"), 80, seed=0)) == sample
    assert len(list(blinded_sample(human, [], 500, seed=0))) == 99


def test_subset_weights_add_up_to_each_stratum_and_draws_nest():
    intents = ["supporting"] * 30 + ["contrasting"] * 4 + ["mentioning"] * 66
    judged = [JudgedSlot(str(n), intent, f"attempt{n}") for n, intent in enumerate(intents)]
    small, large = (list(draw_subset(judged, size, seed=0)) for size in (10, 20))
    assert Counter(each.stratum for each in small) == Counter(
        supporting=10, contrasting=4, mentioning=10
    )
    for intent, size in Counter(intents).items():
        assert sum(each.weight for each in small if each.stratum == intent) == pytest.approx(size)
    assert {each.slot_id for each in small} < {each.slot_id for each in large}
    assert list(draw_subset(reversed(judged), 10, seed=0)) == small
