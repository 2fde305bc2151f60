"""TF-IDF vectors of texts."""

from collections.abc import Sequence

from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfVectorizer


def tfidf(texts: Sequence[str]) -> csr_matrix:
    """Rows of unit length, so that a product of two is their cosine."""
    try:
        return TfidfVectorizer(stop_words="english", sublinear_tf=True).fit_transform(texts)
    except ValueError:  # no text has a content word
        return csr_matrix((len(texts), 1))
