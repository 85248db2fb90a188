"""What a user would write for whole tasks. Each prints its accuracy, where it has one.

Usage: tasks.py TASK FILE...
"""

import os
import pickle
import re
import sys
from pathlib import Path

CORES = len(os.sched_getaffinity(0))
WORD = re.compile(r"\w+")
TANTIVY_WORD = re.compile(r"[^\W_]+")  # it would take a_b for a phrase


def match(left_path, right_path):
    import numpy as np
    import polars as pl
    from peers import polars_terms
    from scipy import sparse
    from sp_matmul_rs import sp_matmul_topn

    left, right = pl.read_ndjson(left_path), pl.read_ndjson(right_path)
    terms = polars_terms(pl.concat([left["text"], right["text"]]).to_list(), "chars")
    cells = terms.select("row", pl.col("term").cast(pl.Categorical).to_physical()).collect()
    ones = np.ones(len(cells), np.float32)
    matrix = sparse.csr_matrix((ones, (cells["row"].to_numpy(), cells["term"].to_numpy())))
    idf = np.log((1 + matrix.shape[0]) / (1 + np.bincount(matrix.indices))) + 1
    matrix.data *= idf.astype(np.float32)[matrix.indices]
    matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(axis=1).A1), np.diff(matrix.indptr))
    queries, corpus = matrix[: len(left)], matrix[len(left) :].T.tocsr()
    best = sp_matmul_topn(queries, corpus, top_n=1, threshold=0.5, n_threads=CORES).tocoo()
    found = right[best.col].with_columns(row=best.row.astype(np.uint32), score=best.data)
    joined = left.with_row_index("row").join(found, on="row", how="left")
    joined.write_csv("joined.csv")
    print((joined["id"] == joined["id_right"]).sum() / len(left))


def jaccard(path):
    import similaripy
    from peers import with_polars
    from scipy import sparse

    counts, _ = with_polars(Path(path), "counts", "words", {})
    nearest = similaripy.jaccard(counts, k=11, binary=True, verbose=False, num_threads=CORES)
    sparse.save_npz("peer.npz", nearest.tocsr(), compressed=False)


def duplicates(path):
    """MinHash, which is approximate."""
    from rensa import RMinHash, RMinHashLSH

    def five_grams(text):
        words = WORD.findall(text.lower())
        return list(map(" ".join, zip(*(words[n:] for n in range(5)), strict=False))) or [text]

    hashes = RMinHash.digest_matrix_from_token_sets(map(five_grams, labelled(path)[0]), 128, 0)
    print(sum(RMinHashLSH(0.8, 128, 8).query_duplicate_flags_matrix_one_shot(hashes)))


def index(path, folder):
    import tantivy

    fields = tantivy.SchemaBuilder().add_text_field("text", index_option="freq")
    schema = fields.add_unsigned_field("row", stored=True).build()
    os.mkdir(folder)
    writer = tantivy.Index(schema, folder).writer(500_000_000, CORES)
    for row, text in enumerate(labelled(path)[0]):
        writer.add_document(tantivy.Document.from_dict({"text": text, "row": row}, schema))
    writer.commit()
    writer.wait_merging_threads()


def search(folder, path):
    from concurrent.futures import ThreadPoolExecutor

    import tantivy

    searcher = (opened := tantivy.Index.open(folder)).searcher()

    def hits(text):
        query = opened.parse_query(" ".join(TANTIVY_WORD.findall(text.lower())), ["text"])
        return len(searcher.search(query, 10, count=False).hits)

    with ThreadPoolExecutor(CORES) as pool:
        print(sum(pool.map(hits, labelled(path)[0])))


def labelled(path):
    import json

    records = list(map(json.loads, Path(path).read_text("utf-8").splitlines()))
    return [record["text"] for record in records], [record.get("label") for record in records]


def pipeline():
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    vectorizer = TfidfVectorizer(token_pattern=r"\w+", ngram_range=(1, 2), sublinear_tf=True)
    return make_pipeline(vectorizer, LinearSVC())


def folds():
    from sklearn.model_selection import StratifiedKFold

    return StratifiedKFold(5, shuffle=True, random_state=0)


def classify(path):
    from sklearn.model_selection import cross_val_score

    print(cross_val_score(pipeline(), *labelled(path), cv=folds(), n_jobs=CORES).mean())


def grid(path):
    from sklearn.model_selection import GridSearchCV

    values = {"tfidfvectorizer__ngram_range": [(1, 1), (1, 2)], "linearsvc__C": [0.1, 0.3, 1]}
    search = GridSearchCV(pipeline(), values, cv=folds(), n_jobs=CORES, refit=False)
    print(search.fit(*labelled(path)).best_score_)


def fit(path, model):
    Path(model).write_bytes(pickle.dumps(pipeline().fit(*labelled(path))))


def predict(model, path):
    labels = pickle.loads(Path(model).read_bytes()).predict(labelled(path)[0])
    Path("labels.txt").write_text("\n".join(labels))


def topics(path, method):
    from sklearn.cluster import KMeans
    from sklearn.decomposition import NMF, TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.metrics import normalized_mutual_info_score
    from sklearn.preprocessing import normalize

    texts, labels = labelled(path)
    vectorizer = TfidfVectorizer(stop_words="english", min_df=2, max_df=0.5, sublinear_tf=True)
    matrix = vectorizer.fit_transform(texts)
    if method == "nmf":
        found = NMF(8, init="nndsvd", random_state=0).fit_transform(matrix).argmax(axis=1)
    else:
        points = normalize(TruncatedSVD(50, random_state=0).fit_transform(matrix))
        found = KMeans(8, n_init=3, random_state=0).fit_predict(points)
    if all(labels):
        print(normalized_mutual_info_score(labels, found))


TASKS = {
    task.__name__: task
    for task in (match, jaccard, duplicates, index, search, classify, grid, fit, predict, topics)
}

if __name__ == "__main__":
    TASKS[sys.argv[1]](*sys.argv[2:])
