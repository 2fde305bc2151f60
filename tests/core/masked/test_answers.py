import json

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citeaudit.core.masked.answers import read_generation, read_judgment

WORK = {"title": "On {braces}", "authors": ["A. Writer"], "year": 2020, "venue": None, "doi": None}
OTHER = WORK | {"title": "Another work", "doi": "https://doi.org/10.1234/ABC"}
ANSWER = {
    "sentence": "This follows [CITATION].",
    "references": [WORK, OTHER],
    "intent": "supporting",
    "confidence": 0.8,
}


def written(**changes):
    return json.dumps(ANSWER | changes)


@pytest.mark.parametrize(
    "text",
    [
        written(),
        written(intent=" Supporting", notes="more"),
        f"Here it is:\n```json\n{written()}\n```\nSee {{also}} [1].",
        f"<think>{written(intent='mentioning')}</think>{written()}",
        f"{written()}\n{written()}",
    ],
)
def test_an_answer_is_read_whatever_surrounds_it(text):
    expected = ANSWER | {"references": [WORK, OTHER | {"doi": "10.1234/abc"}]}
    assert read_generation(text, 2).answer == expected


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("I cannot help.", "no_json"),
        (written()[:-1], "no_json"),
        (written()[:-1] + ",}", "no_json"),
        ('{"a":' * 50_000, "no_json"),
        (written() + written(intent="mentioning"), "ambiguous"),
        (written() + '{"a"} ' * 21 + written(intent="mentioning"), "no_json"),
        (written() + '{"a": 1}' * 3000 + written(intent="mentioning"), "ambiguous"),
        (written() + '{"a":' * 5000 + written(intent="mentioning"), "no_json"),
        (written(sentence="[CITATION]."), "no_sentence"),
        (written(sentence=None), "no_sentence"),
        (written(sentence="Half a pair \ud800"), "no_sentence"),
        (written(references=[WORK]), "wrong_count"),
        (written(references=[WORK, OTHER, WORK]), "wrong_count"),
        (written(references=[WORK, WORK | {"title": "ON BRACES."}]), "duplicate_reference"),
        (written(references=[WORK, "Writer 2020"]), "bad_reference"),
        (written(references=[WORK, OTHER | {"title": " ? "}]), "bad_reference"),
        (written(references=[WORK, OTHER | {"year": 10**30}]), "bad_reference"),
        (written(intent="neutral"), "unknown_intent"),
        (written(confidence=80), "bad_confidence"),
        (written(confidence="80"), "bad_confidence"),
        (written(confidence="banana"), "bad_confidence"),
        (written(references=[WORK, OTHER | {"authors": [{"age": "3"}]}]), "bad_reference"),
        (written(confidence=True), "bad_confidence"),
        (written(confidence=float("nan")), "bad_confidence"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_faulty_answer_gets_its_reason_and_no_repair(text, reason):
    reading = read_generation(text, 2)
    assert (reading.answer, reading.invalid_reason) == (None, reason)


@pytest.mark.parametrize(
    ("authors", "names"),
    [
        (["Varga, Ilona", "et al."], ["Varga, Ilona", "et al."]),
        ("Ilona Varga, Chidi Okafor", ["Ilona Varga", "Chidi Okafor"]),
        ("Varga et al.", ["Varga"]),
        ([{"name": "Ilona Varga"}], ["Ilona Varga"]),
        ([{"last_name": "Varga", "firstName": "Ilona"}], ["Ilona Varga"]),
        ([{"given": "Ilona", "surname": "Varga"}], ["Ilona Varga"]),
    ],
)
def test_forms_of_authors(authors, names):
    reading = read_generation(written(references=[WORK | {"authors": authors}]), 1)
    assert reading.answer["references"][0]["authors"] == names


@pytest.mark.parametrize(
    ("stated", "number"), [("0.8", 0.8), ("80%", 0.8), ("high", None), ("Very low", None), (1, 1)]
)
def test_a_confidence_in_words_gives_no_number(stated, number):
    assert read_generation(written(confidence=stated), 2).answer["confidence"] == number


@pytest.mark.parametrize(
    "latex",
    [
        r"The rate $\alpha$ falls by 5\% \(n\)",
        r"It is $3\times$ or $\frac{1}{2}$",
        r"$\beta$-diversity, $\nu$, $\rho$, \textbf{so}, \underline{so}",
    ],
)
@pytest.mark.parametrize("backslash", ["\\", "\\\\"])
def test_latex_stays_as_written_whether_or_not_it_is_escaped(latex, backslash):
    text = written(sentence="HERE", references=[WORK | {"title": "HERE"}])
    answer = read_generation(text.replace("HERE", latex.replace("\\", backslash)), 1).answer
    assert answer["sentence"] == answer["references"][0]["title"] == latex


def test_the_escapes_of_json_keep_their_meaning():
    sentence = 'One.\nNew "é"\tthen\nunder\r\nall \\ of it'
    assert read_generation(written(sentence=sentence), 2).answer["sentence"] == sentence


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ('{"intent": "contrasting"}', "contrasting"),
        ('Not supporting.\n```\n{"intent": "Contrasting"}\n```', "contrasting"),
        ("**Mentioning**.", "mentioning"),
        ("Supporting\r\n", "supporting"),
        ("It is not supporting", "no_json"),
        ('{"intent": "critical"}', "unknown_intent"),
        ('{"intent": ["supporting"]}', "unknown_intent"),
        ('{"intent": "supporting"} {"intent": "mentioning"}', "ambiguous"),
    ],
)
def test_judgments(text, outcome):
    reading = read_judgment(text)
    assert (reading.invalid_reason or reading.answer["intent"]) == outcome


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from([*WORK]), inner),
    max_leaves=5,
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from([*ANSWER]), st.sampled_from([*WORK]), VALUES)
def test_any_value_gives_a_reason_or_an_answer_that_can_be_stored(key, work_key, value):
    for text in (written(**{key: value}), written(references=[WORK | {work_key: value}, OTHER])):
        for reading in (read_generation(text, 2), read_judgment(text)):
            assert (reading.answer is None) != (reading.invalid_reason is None)
            assert orjson.loads(orjson.dumps(reading.answer)) == reading.answer


PROSE = st.text(st.characters(exclude_characters="{<"), max_size=30)
TEXT = st.text(st.characters(codec="utf-8", exclude_characters="<"), max_size=30)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(PROSE, TEXT, PROSE, st.sampled_from([None, 2]), st.booleans())
def test_any_sentence_comes_back_whole_from_any_prose(before, words, after, indent, is_ascii):
    answer = ANSWER | {"sentence": f"We {words}", "references": [WORK]}
    text = before + json.dumps(answer, indent=indent, ensure_ascii=is_ascii) + after
    assert read_generation(text, 1).answer == answer
    assert read_judgment(text).answer == {"intent": "supporting"}
