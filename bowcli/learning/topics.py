"""Finds topics in a TF-IDF matrix. scikit-learn does the factorising."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec import Struct
lazy from sklearn.cluster import KMeans
lazy from sklearn.decomposition import non_negative_factorization
lazy from sklearn.preprocessing import normalize
lazy from sklearn.utils.extmath import randomized_svd

from bowcli.arrays.segments import Array, largest

SEED = 0
LSA_DIMENSIONS = 2  # for each cluster that k-means looks for. More of them only add noise.
MOST_TO_FIT = 5000  # so many documents are enough to place the clusters' centres
NMF_STEP = 5  # iterations between two looks at the result
NMF_STEPS = 20  # at most
SETTLED = 0.01  # NMF stops once a step changes the terms' weights by less than this share

type Progress = Callable[[int], None]


class Topics(Struct):
    """The largest topic comes first."""

    documents: Array  # documents by topics
    terms: Array  # topics by columns: how well each term names the topic
    shares: Array

    def top_columns(self, topic: int, number: int) -> Array:
        best = largest(self.terms[topic], number)
        return np.asarray(best[self.terms[topic, best] > 0])


def find_topics(matrix: Any, number: int, method: str, progress: Progress) -> Topics:
    with warnings.catch_warnings(action="ignore"):  # advice on settings that users cannot reach
        documents, terms, shares = METHODS[method](matrix, number, progress)
    order = np.arange(number) if method == "lsa" else largest(shares, number)
    return Topics(documents[:, order].astype(np.float32), terms[order], shares[order])


def _nmf(matrix: Any, number: int, progress: Progress) -> tuple[Array, Array, Array]:
    """A document's weights are its topics' shares of it."""
    # From clusters it settles sooner than from singular vectors, and on better topics.
    documents, terms = _clusters(matrix, number, progress)
    for step in range(NMF_STEPS):
        progress(step + 1)
        before = terms.copy()
        documents, terms, _ = non_negative_factorization(
            matrix, documents, terms, number, init="custom", max_iter=NMF_STEP, tol=0
        )
        if np.linalg.norm(terms - before) < SETTLED * np.linalg.norm(terms):
            break
    documents = _shares(documents * np.linalg.norm(terms, axis=1))
    return documents, _distinctive(terms), _shares(documents.sum(axis=0, dtype=np.float64))


def _lsa(matrix: Any, number: int, progress: Progress) -> tuple[Array, Array, Array]:
    """A topic's share is the part of the matrix's sum of squares that it explains."""
    progress(0)
    _, sizes, terms = randomized_svd(matrix, number, n_iter=5, random_state=SEED)
    terms *= np.sign(terms[np.arange(number), np.abs(terms).argmax(axis=1)])[:, None]
    return matrix @ terms.T, terms, np.square(sizes) / np.square(matrix.data).sum()


def _kmeans(matrix: Any, number: int, progress: Progress) -> tuple[Array, Array, Array]:
    documents, centres = _clusters(matrix, number, progress)
    return documents, _distinctive(centres), _shares(np.count_nonzero(documents, axis=0))


def _clusters(matrix: Any, number: int, progress: Progress) -> tuple[Array, Array]:
    """The weights of documents by clusters, and each cluster's mean row.

    A document has a weight only for its own cluster: its cosine to that cluster's centre.
    """
    points = normalize(_lsa(matrix, min(LSA_DIMENSIONS * number, *matrix.shape), progress)[0])
    (filled,) = np.nonzero(np.diff(matrix.indptr))
    sample = np.random.default_rng(SEED).permutation(filled)[: max(MOST_TO_FIT, 50 * number)]
    model = KMeans(number, n_init=10, random_state=SEED).fit(points[sample])
    clusters = model.predict(points[filled])
    cosines = (points[filled] * normalize(model.cluster_centers_)[clusters]).sum(axis=1)
    documents = np.zeros((len(points), number), np.float32)
    documents[filled, clusters] = np.maximum(cosines, 1e-6)
    sizes = np.maximum(np.bincount(clusters, minlength=number), 1)
    means = (matrix.T @ np.sign(documents)).T / sizes[:, None]
    return documents, np.ascontiguousarray(means, np.float32)


def _distinctive(weights: Array) -> Array:
    """A term that all topics have names none of them, whatever the language."""
    weights = _shares(weights)
    return np.asarray(weights * _shares(weights.T).T)


def _shares(amounts: Array) -> Array:
    totals = amounts.sum(axis=-1, keepdims=True)
    return np.asarray(amounts / np.where(totals > 0, totals, 1))


METHODS = {"nmf": _nmf, "lsa": _lsa, "kmeans": _kmeans}
