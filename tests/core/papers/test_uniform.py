import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citeaudit.core.papers.records import Reference
from citeaudit.core.papers.uniform import uniform

WORKS = [Reference(title="Shade and the growth of moss", authors=("Smith, Jo", "Jones AB"))]


@pytest.mark.parametrize(
    "marker",
    [
        *("[CITATION]", "([CITATION])", "[CITATION], [CITATION]", "[citation 2]", "[REF1]"),
        *("[1]", "[1-3]", "[1, 4–6]", "[1][2]", "[1], [2]", "[1]–[3]", "[3, p. 5]", "(1, 2)"),
        *("(Smith et al., 2020)", "(Smith 2020a, b)", "[Smith, 2020]", "(OpenAI, 2023)"),
        *("(Smith & Jones, 2020; van der Berg, 2019, p. 4)", "(Lee, Wu, and O'Neil, 2020)"),
        *("(Müller-Lyer and Çelik 1999, 2001)", "( Smith et al. , 2020 )", "(Smith et al.)"),
        *(r"\cite{x}", r"\citep[p.~2]{x,y}", "[@smith2020]", "[smith2020deep]", "[^1]"),
        *("([moss.org](https://moss.org/a))", "【3†source】", "<sup>1,2</sup>", ""),
    ],
)
def test_every_marker_style_looks_the_same(marker):
    assert uniform(f"Moss grows in shade {marker}.") == "Moss grows in shade [CITATION]."


@pytest.mark.parametrize(
    "subject",
    [
        *("[CITATION]", "Smith (2020)", "Smith et al. (2020)", "Smith and Jones (2020)"),
        *("Smith et al. [1]", "Smith and Jones [1]", "Jo Smith [CITATION]", r"\citet{x}"),
        *("Smith and colleagues (2020)", "Smith et al., 2020", "Smith, Jones, and Lee (2020)"),
    ],
)
def test_narrative_citations_lose_their_names(subject):
    assert uniform(f"However, {subject} found moss.", WORKS) == "However, [CITATION] found moss."


@pytest.mark.parametrize(
    ("author", "model"),
    [
        ("It is “wet” ( see [TABLE] ) [CITATION] .", "It is 'wet' [1]"),
        ("It grows ([FIGURE]; Section 3.2) [CITATION]:", "It *grows*.[1]"),
        ("Moss—a plant—has [FORMULA] cells [CITATION].", "Moss – a plant – has $n^2$ cells.¹"),
        ("[TABLE] follows ([CITATION].", "Table 2 follows (Smith, 2020)."),
        ("It isn’t dry (e.g. [CITATION]).", "It isn't dry (e.g., Smith, 2020; Wu, 2021)."),
    ],
)
def test_typography_does_not_tell_author_from_model(author, model):
    assert uniform(author) == uniform(model)


def test_what_is_no_marker_stays():
    text = "Following [CITATION], [CITATION] scale BERT to [0, 1] (March 2020) for $5 or $6."
    assert uniform(text) == text


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("aB 1.,;()[]{}\\$*'\"–\n\ue003\U000f0000", max_size=40))
def test_any_answer_becomes_one_line_with_a_marker(text):
    shown = uniform(f"Moss {text}", WORKS)
    assert "[CITATION]" in shown
    assert shown.isascii()
    assert shown == " ".join(shown.split())
