"""What a user would run instead of bowcli, each as fast as its library allows.

Usage: peers.py PEER CORPUS OUT_DIR [KEY=VALUE ...], timed as a whole process. The keys:

  job        counts, tfidf, hash, fit or transform (with vocab=FILE), similarity
  terms      words, bigrams (1-2), chars (3), pairs (of CJK characters), sklearn (its rule)
  stop       a file of stop words
  threshold  for similarity
"""

import gzip
import json
import os
import pickle
import sys
from pathlib import Path

import numpy as np
from scipy import sparse

WORD = r"\w+"
CJK = "\u3040-\u30ff\u4e00-\u9fff"
NEIGHBOURS = 10
NGRAMS = {"bigrams": (1, 2), "chars": (3, 3)}


def texts(corpus):
    if corpus.suffix not in ("", ".jsonl", ".gz"):
        from loops import READERS

        for path in sorted(corpus.iterdir()) if corpus.is_dir() else [corpus]:
            yield from READERS[corpus.suffix](path)
        return
    if corpus.is_dir():
        files = sorted(path for path in corpus.rglob("*") if path.is_file())
        yield from (path.read_text("utf-8") for path in files)
        return
    with (gzip.open if corpus.suffix == ".gz" else open)(corpus, "rt", encoding="utf-8") as lines:
        yield from (json.loads(line)["text"] for line in lines)


def with_sklearn(corpus, job, terms, options):
    from sklearn.feature_extraction import text

    settings = {"ngram_range": NGRAMS.get(terms, (1, 1))}
    if terms == "chars":
        settings["analyzer"] = "char"
    elif terms != "sklearn":
        settings["token_pattern"] = WORD
    if job == "hash":
        model = text.HashingVectorizer(
            alternate_sign=False, norm=None, dtype=np.float32, **settings
        )
        return model.transform(texts(corpus)), []
    if job == "transform":
        return pickle.loads(Path(options["vocab"]).read_bytes()).transform(texts(corpus)), []
    if job == "counts":
        model = text.CountVectorizer(dtype=np.int32, **settings)
    else:
        model = text.TfidfVectorizer(dtype=np.float32, **settings)
    matrix = model.fit_transform(texts(corpus))
    if job == "fit":
        Path(options["vocab"]).write_bytes(pickle.dumps(model))
    return matrix, model.get_feature_names_out().tolist()


def with_lenlp(corpus, job, terms, _):
    from lenlp.sparse import CountVectorizer, TfidfVectorizer

    kind = CountVectorizer if job == "counts" else TfidfVectorizer
    model = kind(
        ngram_range=NGRAMS.get(terms, (1, 1)), analyzer="char" if terms == "chars" else "word"
    )
    return model.fit_transform(list(texts(corpus))), list(model.vocabulary)


def polars_terms(corpus, terms):
    import polars as pl

    if isinstance(corpus, list):
        documents = pl.LazyFrame({"text": corpus})
    elif corpus.is_dir():
        documents = pl.LazyFrame({"text": list(texts(corpus))})
    else:
        scan = {".csv": pl.scan_csv, ".parquet": pl.scan_parquet}.get(corpus.suffix, pl.scan_ndjson)
        documents = scan(corpus)
    text, term = pl.col("text").str.to_lowercase(), pl.col("term")

    def exploded(lists):
        return documents.select(term=lists).with_row_index("row").explode("term").drop_nulls()

    def windows(rows, size):
        starts = pl.int_ranges((term.str.len_chars() - size + 1).clip(1))
        spread = rows.with_columns(start=starts).explode("start")
        return spread.select("row", term=term.str.slice(pl.col("start"), size))

    if terms == "chars":
        return windows(documents.select(term=text).with_row_index("row"), 3)
    if terms == "pairs":
        words = exploded(text.str.extract_all(rf"[\w--[{CJK}]]+"))
        return pl.concat([words, windows(exploded(text.str.extract_all(f"[{CJK}]+")), 2)])
    words = exploded(text.str.extract_all(WORD))
    if terms == "bigrams":
        pair = pl.when(pl.col("row") == pl.col("row").shift(-1)).then(term + " " + term.shift(-1))
        return pl.concat([words, words.with_columns(term=pair).drop_nulls()])
    return words


def with_polars(corpus, job, terms, options):
    import polars as pl

    found = polars_terms(corpus, terms)
    if "stop" in options:
        found = found.filter(
            ~pl.col("term").is_in(Path(options["stop"]).read_text("utf-8").split())
        )
    cells = found.with_columns(pl.col("term").cast(pl.Categorical)).collect(engine="streaming")
    distinct = cells["term"].unique().to_frame().with_columns(text=pl.col("term").cast(pl.String))
    distinct = distinct.sort("text")
    codes = distinct["term"].to_physical().to_numpy()
    column = np.empty(codes.max() + 1, np.int32)
    column[codes] = np.arange(len(codes))
    where = cells["row"].to_numpy(), column[cells["term"].to_physical().to_numpy()]
    matrix = sparse.csr_matrix((np.ones(len(cells), np.int32), where))
    return matrix if job == "counts" else tfidf(matrix), distinct["text"].to_list()


def tfidf(counts):
    idf = np.log((1 + counts.shape[0]) / (1 + np.bincount(counts.indices))) + 1
    matrix = counts.astype(np.float32)
    matrix.data *= idf.astype(np.float32)[matrix.indices]
    sizes = np.diff(matrix.indptr)
    norms = np.sqrt(np.add.reduceat(matrix.data**2, matrix.indptr[:-1][sizes > 0]))
    matrix.data /= np.repeat(norms, sizes[sizes > 0])
    return matrix


def neighbours(peer, matrix, threshold):
    if peer == "sklearn":
        from sklearn.neighbors import NearestNeighbors

        search = NearestNeighbors(n_neighbors=min(NEIGHBOURS, matrix.shape[0] - 1), metric="cosine")
        return search.fit(matrix).kneighbors_graph(mode="distance")
    from sp_matmul_rs import sp_matmul_topn

    options = {
        "threshold": threshold and float(threshold),
        "n_threads": len(os.sched_getaffinity(0)),
    }
    return sp_matmul_topn(matrix, matrix.T.tocsr(), top_n=NEIGHBOURS + 1, sort=True, **options)


def main(peer, corpus, out, *pairs):
    options = dict(pair.split("=", 1) for pair in pairs)
    job = options.get("job", "counts")
    # Polars builds sp_matmul_rs's matrix: the fastest pairing found.
    build = {"sklearn": with_sklearn, "lenlp": with_lenlp}.get(peer, with_polars)
    matrix, terms = build(Path(corpus), job, options.get("terms", "words"), options)
    if job == "similarity":
        matrix, terms = neighbours(peer, matrix, options.get("threshold")), []
    sparse.save_npz(Path(out, "peer.npz"), matrix, compressed=False)
    Path(out, "peer.json").write_text(json.dumps(terms, ensure_ascii=False), "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
