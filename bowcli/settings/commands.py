"""Each command's own options, and the shared ones that it takes."""

from typing import Annotated, Literal

from bowcli.settings import values
from bowcli.settings.options import Group, Option, options_of
from bowcli.settings.shared import (
    SHARED,
    Analysis,
    Input,
    Output,
    Pruning,
    Quoting,
    Reuse,
    Run,
    WordLists,
    choice,
)
from bowcli.settings.values import number, path, text, whole_number

# Plain aliases, so that the Python signatures spell them out.
Norm = Literal["l1", "l2", "none"]
Metric = Literal["cosine", "jaccard", "euclidean", "dot"]
NORMS = ("l1", "l2", "none")
WIDEST_HASH = 1 << 28
SECOND_INPUTS = ("against", "test", "predict")  # options that name documents beside the corpus
BINARY = Option("Give 1 for a term that is present, whatever its count.")


class Vocab(Group, frozen=True):
    top: Annotated[
        int | None,
        Option("List only this many terms, most frequent first.", whole_number(1), "N"),
    ] = None


class Vectorize(Group, frozen=True):
    binary: Annotated[bool, BINARY] = False
    norm: Annotated[Norm, choice("Scale each row to length 1.", *NORMS)] = "none"


class Tfidf(Group, frozen=True):
    scheme: Annotated[
        str | None,
        Option(
            "sublinear, sklearn, textbook, bm25, or SMART letters such as ltc.",
            values.scheme,
            "NAME",
            default_text="sublinear",
        ),
    ] = None
    norm: Annotated[
        Norm | None, choice("Scale each row to length 1.", *NORMS, default_text="the scheme's")
    ] = None
    k1: Annotated[
        float | None,
        Option(
            "For bm25: how slowly repeats stop counting.", number(0, 1000), "X", default_text="1.5"
        ),
    ] = None
    b: Annotated[
        float | None,
        Option("For bm25: how much length counts.", number(0, 1), "X", default_text="0.75"),
    ] = None


class Hash(Group, frozen=True):
    features: Annotated[int, Option("Number of columns.", whole_number(1, WIDEST_HASH), "N")] = (
        1 << 20
    )
    signed: Annotated[
        bool | None, Option("Give half of all terms a minus sign, so that collisions cancel.")
    ] = None
    binary: Annotated[bool, BINARY] = False
    norm: Annotated[
        Norm | None, choice("Scale each row to length 1.", *NORMS, default_text="none")
    ] = None
    collisions: Annotated[
        str | None,
        Option("List the terms that share a column, in a table.", path, "FILE", is_path=True),
    ] = None


class Similarity(Group, frozen=True):
    metric: Annotated[
        Metric | None,
        Option(
            "cosine, jaccard, euclidean or dot.",
            values.one_of("cosine", "jaccard", "euclidean", "dot"),
            "NAME",
            default_text="cosine",
        ),
    ] = None
    weight: Annotated[
        str | None,
        Option(
            "tfidf, count, binary, or bm25, which scores by dot product.",
            values.one_of("tfidf", "count", "binary", "bm25"),
            "NAME",
            default_text="tfidf",
        ),
    ] = None
    top: Annotated[
        int | None,
        Option("Neighbours for each document.", whole_number(1), "K", default_text="10"),
    ] = None
    threshold: Annotated[
        float | None,
        Option(
            "Keep only pairs at least this close. Without --top, each such pair is listed once.",
            number(),
            "T",
        ),
    ] = None
    query: Annotated[
        tuple[str, ...], Option("Search the corpus for this text.", text, "TEXT", repeatable=True)
    ] = ()
    against: Annotated[
        tuple[str, ...],
        Option(
            "Search the corpus for each of these documents.",
            path,
            "INPUT",
            repeatable=True,
            is_path=True,
        ),
    ] = ()
    groups: Annotated[
        bool, Option("Name the kept document for each near-duplicate (threshold 0.9).")
    ] = False
    unique: Annotated[bool, Option("Print the kept documents: records, or paths.")] = False
    explain: Annotated[bool, Option("Add the shared terms that contribute most.")] = False


class Match(Group, frozen=True):
    on: Annotated[
        tuple[str, ...],
        Option(
            "The field to compare: name for both inputs, or left=right.",
            text,
            "A[=B]",
            repeatable=True,
            default_text="the text",
        ),
    ] = ()
    threshold: Annotated[float, Option("The lowest score of a match.", number(0, 1), "T")] = 0.5
    top: Annotated[int, Option("Matches for each row, best first.", whole_number(1), "K")] = 1


class Tokens(Group, frozen=True):
    pass


class Show(Group, frozen=True):
    keywords: Annotated[
        int | None, Option("Each document's highest-weighted terms.", whole_number(1), "N")
    ] = None
    by_label: Annotated[
        bool, Option("The terms that set each label apart; with --term, its rate under each.")
    ] = False
    keyness: Annotated[bool, Option("Each label's key terms, by log-likelihood.")] = False
    doc: Annotated[
        tuple[str, ...], Option("A document's terms and weights.", text, "ID", repeatable=True)
    ] = ()
    term: Annotated[
        tuple[str, ...],
        Option("A term's statistics and top documents.", text, "T", repeatable=True),
    ] = ()
    context: Annotated[
        int | None,
        Option("List each place of --term, with N words on each side.", whole_number(1, 1000), "N"),
    ] = None
    plot: Annotated[
        str | None, Option("Draw a picture, as .png or .svg.", path, "FILE", is_path=True)
    ] = None


class Topics(Group, frozen=True):
    topics: Annotated[
        int | None, Option("Number of topics.", whole_number(1, 10_000), "N", default_text="10")
    ] = None
    method: Annotated[
        str,
        Option(
            "nmf, lsa (short dense vectors) or kmeans (one cluster a document).",
            values.one_of("nmf", "lsa", "kmeans"),
            "NAME",
        ),
    ] = "nmf"
    documents: Annotated[bool, Option("Give each document's strongest topic.")] = False
    all_terms: Annotated[bool, Option("Keep function words, numbers and rare terms.")] = False
    plot: Annotated[
        str | None,
        Option("Draw a map of the documents, as .png or .svg.", path, "FILE", is_path=True),
    ] = None


class Phrases(Group, frozen=True):
    min_count: Annotated[int, Option("Fewest occurrences.", whole_number(1), "N")] = 5
    min_score: Annotated[
        float, Option("Lowest NPMI: 0 is chance, 1 is never apart.", number(-1, 1), "X")
    ] = 0.5


class Merge(Group, frozen=True):
    pass


class Classify(Group, frozen=True):
    model: Annotated[
        str,
        Option(
            "svm or logistic on TF-IDF, nb (naive Bayes) on counts, or nbsvm (svm with nb).",
            values.one_of("svm", "logistic", "nb", "nbsvm"),
            "NAME",
        ),
    ] = "svm"
    c: Annotated[
        float, Option("Higher fits the training set more closely.", number(1e-9, 1e9), "X")
    ] = 1.0
    balanced: Annotated[bool, Option("Weigh all classes equally, whatever their sizes.")] = False
    binary: Annotated[bool, BINARY] = False
    folds: Annotated[int, Option("Folds of cross-validation.", whole_number(2), "N")] = 5
    try_: Annotated[
        tuple[str, ...],
        Option(
            "Values to compare, as in c=0.1,1; ranks all combinations.",
            text,
            "KEY=A,B",
            repeatable=True,
        ),
    ] = ()
    errors: Annotated[bool, Option("List the held-out mistakes, most confident first.")] = False
    test: Annotated[
        tuple[str, ...],
        Option("Report on these held-out documents.", path, "INPUT", repeatable=True, is_path=True),
    ] = ()
    predict: Annotated[
        tuple[str, ...],
        Option("Label these documents.", path, "INPUT", repeatable=True, is_path=True),
    ] = ()
    save: Annotated[
        str | None, Option("Save the model, for bowcli predict.", path, "FILE", is_path=True)
    ] = None


class Predict(Group, frozen=True):
    pass


_MATRIX = (Input, Analysis, WordLists, Reuse, Pruning, Output, Run)
GROUPS: dict[str, tuple[type[Group], ...]] = {
    "vocab": (Vocab, *_MATRIX),
    "vectorize": (Vectorize, *_MATRIX),
    "tfidf": (Tfidf, *_MATRIX),
    "hash": (Hash, Input, Analysis, WordLists, Output, Run),
    "similarity": (Similarity, *SHARED),
    "match": (Match, Input, Analysis, WordLists, Pruning, Output, Run),
    "tokens": (Tokens, Input, Analysis, WordLists, Output, Quoting, Run),
    "show": (Show, *SHARED),
    "topics": (Topics, *SHARED),
    "phrases": (Phrases, Input, Analysis, WordLists, Output, Run),
    "merge": (Merge, Pruning, Output, Run),
    "classify": (Classify, *SHARED),
    "predict": (Predict, Input, Output, Quoting, Run),
}
"""Each command's groups, its own first."""


def options_in(*groups: type[Group]) -> dict[str, Option]:
    return {name: option for group in groups for name, option in options_of(group).items()}
