"""Trains a classifier. Even its columns and idf come from the training rows alone."""

import warnings
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from scipy.sparse import csr_matrix, vstack
lazy from sklearn.linear_model import LogisticRegression
lazy from sklearn.svm import LinearSVC

from bowcli.arrays.segments import Array, offsets
from bowcli.arrays.strings import Strings
from bowcli.counting.parts import Statistics
from bowcli.counting.pruning import kept_terms, limits_for
from bowcli.errors import DataError
from bowcli.formats.csr import to_csr
from bowcli.learning.classifier import Features, Model
from bowcli.learning.linear import Linear
from bowcli.learning.rough_svm import one_against_the_rest
from bowcli.model import Rows, Vocabulary
from bowcli.settings.shared import Pruning
from bowcli.weighting import default_weighting

SEED = 0
# Stopping at this tolerance halves an SVM's time, and moves its margins by a few thousandths.
ROUGH = 0.03
WORTH_ROUGHNESS = 300_000  # values of the matrix
SVM_SHARE = 0.25  # of NBSVM's weights, as Wang and Manning (2012) advise; the rest is naive Bayes

type Fit = tuple[Any, Array, Array]  # a sparse matrix of outputs by columns, slopes and intercepts


class Method(Struct, frozen=True):
    kind: str
    c: float
    balanced: bool
    is_binary: bool
    pruning: Pruning
    is_kept: bool = False  # whether the model will label new text, and is not only judged


def train(method: Method, vocabulary: Vocabulary, counts: Rows, targets: Array) -> Model:
    """`targets` has each row's class or, for several labels, a yes or no for each class."""
    features = _features(method, vocabulary, counts)
    matrix = to_csr([features(counts)], len(features.columns), "float64")
    is_multiple = targets.ndim == 2
    if is_multiple:
        classes = np.arange(targets.shape[1])
        fits = [_yes_or_no(method, matrix, answers) for answers in targets.T]
    else:
        classes, numbered = np.unique(targets, return_inverse=True)
        fits = _one_of_several(method, matrix, numbered, len(classes))
    weights, slopes, intercepts = zip(*fits, strict=True)
    rows = vstack(weights, "csr")
    extras = np.concatenate(slopes), np.concatenate(intercepts)
    linear = Linear(rows.indptr, rows.indices, rows.data, matrix.shape[1], *extras)
    return Model(method.kind, features, linear, classes, is_multiple)


def _features(method: Method, vocabulary: Vocabulary, counts: Rows) -> Features:
    statistics = Statistics(vocabulary.width)
    statistics.add(counts)
    is_binary = method.is_binary or method.kind == "nbsvm"
    frequency = statistics.frequency
    count = frequency if is_binary else statistics.count
    limits = limits_for(method.pruning, statistics.documents, vocabulary.analysis)
    columns = np.flatnonzero(kept_terms(limits, frequency, count))
    if not len(columns):
        raise DataError(
            "The training documents have no term left.\nCheck --min-df, --max-df or --vocab."
        )
    own = replace(
        statistics.fill(vocabulary),
        terms=Strings.of([]),
        document_frequency=frequency[columns],
        count=count[columns],
    )
    weighting = default_weighting(vocabulary) if method.kind in ("svm", "logistic") else None
    return Features(columns, vocabulary.width, own, weighting, is_binary)


def _one_of_several(method: Method, matrix: Any, classes: Array, number: int) -> list[Fit]:
    if number == 1:
        return [_constant(matrix, 1.0)]
    if method.kind == "nb":
        return [_naive_bayes(matrix, classes, method.balanced)]
    if method.kind == "nbsvm":
        outputs = range(number) if number > 2 else [1]  # two classes share one
        return [_nbsvm(method, matrix, classes == output) for output in outputs]
    if shares_passes(method, matrix.nnz, number):
        return [_rough_svms(method, matrix, classes)]
    return [_by_scikit_learn(method, matrix, classes)]


def shares_passes(method: Method, values: int, classes: int) -> bool:
    """Whether `rough_svm` does the training."""
    return method.kind == "svm" and classes > 2 and _may_be_rough(method, values)


def _may_be_rough(method: Method, values: int) -> bool:
    return values > WORTH_ROUGHNESS and not method.is_kept


def _rough_svms(method: Method, matrix: Any, classes: Array) -> Fit:
    sizes = np.bincount(classes)
    narrow, restore = _without_lone_columns(matrix)
    by_class = len(classes) / len(sizes) / sizes if method.balanced else np.ones(len(sizes))
    weights, intercepts = one_against_the_rest(narrow, classes, method.c, by_class, ROUGH)
    return csr_matrix(weights) @ restore, np.zeros(len(sizes)), intercepts


def _yes_or_no(method: Method, matrix: Any, answers: Array) -> Fit:
    if answers.all() or not answers.any():
        return _constant(matrix, 1.0 if answers.all() else -1.0)
    ((weights, slopes, intercepts),) = _one_of_several(method, matrix, answers.astype(int), 2)
    if method.kind == "nb":
        return weights[1] - weights[0], np.diff(slopes), np.diff(intercepts)
    return weights, slopes, intercepts


def _constant(matrix: Any, score: float) -> Fit:
    return csr_matrix((1, matrix.shape[1])), np.zeros(1), np.array([score])


def _naive_bayes(matrix: Any, classes: Array, balanced: bool) -> Fit:
    """Multinomial, with add-one smoothing. It stays sparse; scikit-learn's takes gigabytes."""
    members = csr_matrix((np.ones(len(classes)), (classes, np.arange(len(classes)))))
    counts, sizes = members @ matrix, np.bincount(classes)
    priors = np.full(len(sizes), 1 / len(sizes)) if balanced else sizes / len(classes)
    return counts.log1p(), -np.log(np.ravel(counts.sum(axis=1)) + matrix.shape[1]), np.log(priors)


def _nbsvm(method: Method, matrix: Any, answers: Array) -> Fit:
    """An SVM on each term's log-count ratio, with its weights drawn towards their mean size."""
    gains, slopes, priors = _naive_bayes(matrix, answers.astype(int), method.balanced)
    ratios = (gains[1] - gains[0]).toarray()[0] + slopes[1] - slopes[0]
    scaled = csr_matrix((ratios[matrix.indices], matrix.indices, matrix.indptr), matrix.shape)
    found, no_slope, intercept = _by_scikit_learn(replace(method, kind="svm"), scaled, answers)
    weights = found.toarray()[0]
    prior_weight = (1 - SVM_SHARE) * np.abs(weights).mean()
    blended = ratios * (prior_weight + SVM_SHARE * weights)
    return csr_matrix(blended), no_slope, prior_weight * np.diff(priors) + SVM_SHARE * intercept


def _by_scikit_learn(method: Method, matrix: Any, classes: Array) -> Fit:
    balance = "balanced" if method.balanced else None
    if method.kind == "logistic":
        model = LogisticRegression(alpha=1 / method.c, class_weight=balance, max_iter=1000)
    else:
        tolerance = ROUGH if _may_be_rough(method, matrix.nnz) else 1e-4
        is_wide = matrix.shape[0] < matrix.shape[1]
        model = LinearSVC(
            C=method.c, class_weight=balance, dual=is_wide, tol=tolerance, random_state=SEED
        )
    narrow, restore = _without_lone_columns(matrix)
    with warnings.catch_warnings(action="ignore"):  # advice on settings that users cannot reach
        model.fit(narrow, classes)
    return csr_matrix(model.coef_) @ restore, np.zeros(len(model.intercept_)), model.intercept_


def _without_lone_columns(matrix: Any) -> tuple[Any, Any]:
    """An equivalent, smaller problem, and the matrix that turns its weights into the real ones.

    Most n-grams occur in one document. A document's lone columns become one, which holds their
    norm. No product between two rows changes, and so neither does the solution.
    """
    rows, width = matrix.shape
    frequency = np.bincount(matrix.indices, minlength=width)
    is_lone = frequency[matrix.indices] == 1
    owners = np.repeat(np.arange(rows), np.diff(matrix.indptr))[is_lone]
    lone, values = matrix.indices[is_lone], matrix.data[is_lone]
    norms = np.sqrt(np.bincount(owners, values**2, rows))
    shared = np.flatnonzero(frequency > 1)
    # With the frequent columns side by side, their weights stay in the processor's cache.
    shared = shared[np.argsort(-frequency[shared], kind="stable")]
    places, shares = np.zeros(width, np.int32), np.ones(width)
    places[shared], places[lone] = np.arange(len(shared)), len(shared) + owners
    shares[lone] = values / np.where(norms > 0, norms, 1)[owners]
    narrowing = csr_matrix((shares, places, np.arange(width + 1)), (width, len(shared) + rows))
    sizes = np.diff(matrix.indptr) - np.bincount(owners, minlength=rows)
    ends, own = sizes.cumsum(), len(shared) + np.arange(rows)
    cells = (
        np.insert(matrix.data[~is_lone], ends, norms),
        np.insert(places[matrix.indices[~is_lone]], ends, own),
    )
    return csr_matrix((*cells, offsets(sizes + 1)), (rows, len(shared) + rows)), narrowing.T
