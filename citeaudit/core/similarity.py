"""TF-IDF and latent semantic vectors of texts, and the cosines between them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lu
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

LSA_DIMENSIONS = 100
_SPARE_DIMENSIONS = 10
_ITERATIONS = 4
_DECIMALS = 10  # so that equal texts tie, whatever order their terms were summed in


def tfidf(texts: Sequence[str]) -> csr_matrix:
    """Rows of unit length, so that a product of two is their cosine."""
    return _weighted(_counts(texts))


def lsa(vectors: csr_matrix, dimensions: int = LSA_DIMENSIONS) -> NDArray[np.float64]:
    """Each row on the leading singular vectors, at unit length.

    Randomised subspace iteration, as in scikit-learn, but factorising only on the side of the
    texts. Terms are several times as many, and much slower.
    """
    rough = vectors.astype(np.float32)
    width = dimensions + _SPARE_DIMENSIONS
    basis = np.random.default_rng(0).standard_normal((vectors.shape[0], width), dtype=np.float32)
    for _ in range(_ITERATIONS):
        basis = lu(rough @ (rough.T @ basis), permute_l=True)[0]
    basis = np.linalg.qr(basis.astype(float))[0]
    projected = vectors.T @ basis
    squares, rotation = np.linalg.eigh(projected.T @ projected)
    latent = (basis @ rotation * np.sqrt(squares.clip(0)))[:, -dimensions:]
    return np.asarray(normalize(latent * (vectors.getnnz(axis=1) > 0)[:, None]))


def cosines(
    titles: Sequence[str], abstracts: Sequence[str], pairs: Sequence[tuple[int, int]]
) -> dict[str, NDArray[np.float64]]:
    """Each measure for each pair of row numbers. Term weights come from all the rows."""
    counts = _counts([*titles, *abstracts])
    in_title, in_abstract = counts[: len(titles)], counts[len(titles) :]
    whole = _weighted(in_title + in_abstract)
    one, other = np.transpose(pairs)
    latent = lsa(whole)
    sparse = {
        "similarity": whole,
        "title_similarity": _weighted(in_title),
        "abstract_similarity": _weighted(in_abstract),
    }
    found = {name: rows[one].multiply(rows[other]).sum(axis=1) for name, rows in sparse.items()}
    found["lsa_similarity"] = np.einsum("ij,ij->i", latent[one], latent[other])
    return {name: np.asarray(each).ravel().round(_DECIMALS) for name, each in found.items()}


def _counts(texts: Sequence[str]) -> csr_matrix:
    try:
        return CountVectorizer(stop_words="english", token_pattern=r"\w\w+").fit_transform(texts)
    except ValueError:  # no text has a content word
        return csr_matrix((len(texts), 1))


def _weighted(counts: csr_matrix) -> csr_matrix:
    return TfidfTransformer(sublinear_tf=True).fit_transform(counts)
