import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from citeaudit.core.selection.synthetic import simulated_snapshot
from citeaudit.core.similarity import cosines, lsa, tfidf

WORKS = list(simulated_snapshot(2).works.values())
TITLES, ABSTRACTS = [work.title for work in WORKS], [work.abstract for work in WORKS]
WHOLE = [f"{work.title} {work.abstract}" for work in WORKS]


@pytest.mark.reference
def test_cosines_are_scikit_learns():
    found = cosines(TITLES, ABSTRACTS, [(0, row) for row in range(len(WORKS))])
    for name, texts in {
        "similarity": WHOLE,
        "title_similarity": TITLES,
        "abstract_similarity": ABSTRACTS,
        "lsa_similarity": WHOLE,  # with fewer texts than dimensions, nothing is lost
    }.items():
        vectors = TfidfVectorizer(stop_words="english", sublinear_tf=True).fit_transform(texts)
        assert found[name] == pytest.approx(cosine_similarity(vectors)[0], abs=1e-9)


def test_lsa_is_close_to_the_exact_decomposition():
    vectors = tfidf([work.abstract for work in simulated_snapshot(8).works.values()])
    left, strengths, _ = np.linalg.svd(vectors.toarray(), full_matrices=False)
    exact, ours = cosine_similarity(left[:, :8] * strengths[:8]), lsa(vectors, dimensions=8)
    assert np.abs(ours @ ours.T - exact).mean() < 0.01


def test_lsa_links_texts_that_share_only_a_neighbour():
    texts = ["car engine", "automobile engine", "car", "automobile", "rose petal", "rose", "petal"]
    latent = lsa(tfidf(texts), dimensions=2)
    assert latent[2] @ latent[3] == pytest.approx(1)
    assert latent[2] @ latent[5] == pytest.approx(0, abs=1e-9)


words = st.lists(st.sampled_from(["the", "of", "cell", "star", "ß", "数据", "!"])).map(" ".join)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.tuples(words, words), min_size=2, max_size=5))
def test_any_texts_give_symmetric_cosines(texts):
    for values in cosines(*zip(*texts, strict=True), [(0, 1), (1, 0)]).values():
        assert values[0] == values[1]
        assert np.abs(values).max() <= 1
