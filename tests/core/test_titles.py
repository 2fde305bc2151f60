import html
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citeaudit.core.titles import clean_text, normalise_doi, normalise_title, title_keys


@pytest.mark.parametrize(
    ("written", "clean"),
    [
        ("Remicade<sup>&reg;</sup> in na&iuml;ve\n patients", "Remicade® in naïve patients"),
        ("<h3>Aim</h3>To test", "Aim To test"),
        ('<mml:math xmlns:mml="http://x/y"><mml:mi>D</mml:mi></mml:math>-branes', "D-branes"),
        ("&lt;i&gt;E. coli&lt;/i&gt; at p&amp;lt;0.05", "E. coli at p<0.05"),
        ("if a<b and c>d, R&D &notes", "if a<b and c>d, R&D &notes"),
        ("<script> {{ x }} 5%\u2028[R03]\x00", "<script> {{ x }} 5% [R03]"),
    ],
)
def test_clean_text(written, clean):
    assert clean_text(written) == clean


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("The Naïve Bayes Classifier.", r"na{\"\i}ve {B}ayes classifier"),
        ("Pre-training: state-of-the-art", "PRETRAINING STATEOFTHEART"),
        ("Q&amp;A on 5% of Łódź", r"Q\&A on 5% of \L{}\'od\'z"),
        ("Search & rescue", "Search and Rescue"),
        ("Don’t stop α-helices", r"Don't stop $\alpha$-helices"),
        ("Straße", "STRASSE"),
    ],
)
def test_spellings_of_one_title_share_a_key(a, b):
    assert title_keys(a) & title_keys(b)


@pytest.mark.parametrize("title", ["深度学习", "かがく", "हिन्दी भाषा", "новый метод", "한국어"])
def test_other_scripts_stay_intact(title):
    assert normalise_title(title) == title


def test_different_titles_stay_apart():
    assert not title_keys("Parsing, part 1") & title_keys("Parsing, part 2")
    assert not title_keys("?!")


@pytest.mark.parametrize(
    ("written", "doi"),
    [
        ("https://dx.doi.org/10.18653%2Fv1/N19-1423", "10.18653/v1/n19-1423"),
        ("(DOI: 10.1016/S0140-6736(20)30183-5).", "10.1016/s0140-6736(20)30183-5"),
        (r"10.1162/tacl\_a\_00051", "10.1162/tacl_a_00051"),
        ("unknown", None),
    ],
)
def test_dois(written, doi):
    assert normalise_doi(written) == doi


@settings(derandomize=True, deadline=None)
@given(st.text() | st.text("\\{}$%&;<>/^_'\" afrc1é"))
def test_any_text_has_a_stable_one_line_form(text):
    assert len(clean_text(text).splitlines()) <= 1
    assert normalise_title(normalise_title(text)) == normalise_title(text)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("abtheéøß1", min_size=1), min_size=1), st.sampled_from([" ", "-", ", "]))
def test_case_and_punctuation_never_matter(words, separator):
    assert normalise_title(separator.join(words).upper()) == normalise_title(" ".join(words))


@settings(derandomize=True, deadline=None)
@given(st.text("ab 1&<'éñÅ한がйα-"))
def test_neither_the_form_of_accents_nor_markup_matters(title):
    marked_up = f"<i>{html.escape(title)}</i>"
    for other in (unicodedata.normalize("NFD", title), marked_up):
        assert title_keys(other) == title_keys(title)
