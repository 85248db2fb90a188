"""Times the Python interface and its rivals in one process, with the text in memory.

Usage: in_process.py CORPUS [NAME ...]    It prints rows for the table of run.py.
"""

import random
import sys
import time
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import peers
from lenlp.sparse import TfidfVectorizer as LenlpVectorizer
from sklearn.feature_extraction.text import TfidfVectorizer

import bowcli

NGRAMS = {"words": (1, 1), "bigrams": (1, 2)}
CALLS = {1: 2000, 100: 50, 10_000: 2}  # for each number of documents in a call
LONGEST_SHORT_TEXT = 1000
WARM_UP = 50_000  # documents


def sklearn_vectorizer(terms):
    return TfidfVectorizer(token_pattern=peers.WORD, ngram_range=NGRAMS[terms], dtype=np.float32)


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def row(name, times):
    ours = times.pop("bowcli")
    spell = (lambda t: f"{t:.2f} s") if ours > 0.3 else (lambda t: f"{1000 * t:.2f} ms")
    rivals = "; ".join(f"{n} {spell(t)} (**{t / ours:.2f}×**)" for n, t in times.items())
    return f"| {name} | {spell(ours)} | {rivals} |"


def fit_transform(texts, terms):
    ngrams = NGRAMS[terms]
    works = {
        "bowcli": lambda: bowcli.Vectorizer(ngrams=ngrams).fit_transform(texts),
        "polars": lambda: peers.with_polars(texts, "tfidf", terms, {}),
        "lenlp": lambda: LenlpVectorizer(ngram_range=ngrams).fit_transform(texts),
    }
    turns = [{name: seconds(work) for name, work in works.items()} for _ in range(3)]
    times = {name: median(turn[name] for turn in turns) for name in works}
    return times | {"sklearn": seconds(lambda: sklearn_vectorizer(terms).fit_transform(texts))}


def transform(texts, terms):
    """The mean time of a call in a running service. No text comes twice, even in training."""
    short = [text for text in texts if len(text) <= LONGEST_SHORT_TEXT]
    random.Random(0).shuffle(short)
    training, new = short[:100_000], iter(short[100_000:])
    models = {
        "bowcli": bowcli.Vectorizer(ngrams=NGRAMS[terms]).fit(training),
        "sklearn": sklearn_vectorizer(terms).fit(training),
    }
    for batch in [[next(new) for _ in range(100)] for _ in range(WARM_UP // 100)]:
        for model in models.values():
            model.transform(batch)
    for size, calls in CALLS.items():
        batches = [[next(new) for _ in range(size)] for _ in range(calls + 1)]
        times = {
            name: [seconds(partial(model.transform, batch)) for batch in batches]
            for name, model in models.items()
        }
        yield size, {name: sum(own[1:]) / calls for name, own in times.items()}


def main(corpus, *names):
    texts = list(peers.texts(Path(corpus)))
    for terms in NGRAMS:
        if not names or f"python: fit_transform, {terms}".startswith(names):
            print(row(f"python: fit_transform, {terms}", fit_transform(texts, terms)), flush=True)
        if not names or "python: transform".startswith(names):
            for size, times in transform(texts, terms):
                print(row(f"python: transform of {size:,}, {terms}", times), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
