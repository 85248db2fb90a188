"""What a user would write for whole tasks. Each prints its accuracy, where it has one.

Usage: tasks.py TASK FILE...
"""

import os
import pickle
import sys
from pathlib import Path

CORES = len(os.sched_getaffinity(0))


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


TASKS = {task.__name__: task for task in (match, classify, grid, fit, predict, topics)}

if __name__ == "__main__":
    TASKS[sys.argv[1]](*sys.argv[2:])
