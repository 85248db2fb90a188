"""Every metric and mode against dense brute force."""

import json
import os
import random
from pathlib import Path

import bm25s
import numpy as np
import psutil
import pytest
from support import after, error, full_disk, jsonl, matrix, records, run, write, zipf_texts

import bowcli

WEIGHTS = {"tfidf": ["tfidf"], "count": ["vectorize"], "binary": ["vectorize", "--binary"]}
THRESHOLDS = {"cosine": 0.5, "jaccard": 0.25, "euclidean": 1, "dot": 0.6}


def corpus(seed, size):
    """With exact copies, near copies and empty texts, so that there are ties."""
    rng, texts = random.Random(seed), zipf_texts(seed, size, words=4 * size, longest=14)
    texts += [rng.choice(texts) + rng.choice(["", "", " more"]) for _ in range(size // 3)]
    rng.shuffle(texts)
    return texts


def scores_of(queries, rows, metric):
    """Scores as float32; NaN where the pair may not be listed."""
    products = queries @ rows.T
    own, theirs = (queries**2).sum(1)[:, None], (rows**2).sum(1)
    if metric == "euclidean":
        return np.array([np.linalg.norm(rows - query, axis=1) for query in queries], np.float32)
    with np.errstate(invalid="ignore"):
        divisors = {"cosine": np.sqrt(own * theirs), "jaccard": own + theirs - products, "dot": 1}
        return np.where(products != 0, products / divisors[metric], np.nan).astype(np.float32)


def brute_force(scores, metric, top, threshold, is_self=True):
    sign = -1 if metric == "euclidean" else 1
    for query, row in enumerate(scores):
        allowed = ~np.isnan(row)
        if threshold is not None:
            allowed &= sign * row >= sign * np.float32(threshold)
        if is_self:
            allowed[query if top else 0 : query + 1] = False
        ranked = sorted(np.flatnonzero(allowed), key=lambda other: -sign * row[other])
        yield from ((query, other, row[other]) for other in ranked[:top])


def listed(*arguments, **options):
    rows = [list(row.values()) for row in records("similarity", *arguments, **options)]
    return [(int(a[1:]), int(b[1:]), np.float32(score)) for a, b, score in rows]


def dense(*arguments):
    return matrix(*arguments).matrix.toarray().astype(float)


def options_for(top, threshold):
    return ["--top", top] * bool(top) + ["--threshold", threshold] * (threshold is not None)


@pytest.mark.parametrize("size", [30, 600], ids=["plain", "compiled"])
@pytest.mark.parametrize(
    ("metric", "weight"),
    [*((m, w) for m in ("cosine", "euclidean", "dot") for w in WEIGHTS), ("jaccard", "binary")],
)
def test_neighbours_and_pairs_equal_brute_force(metric, weight, size):
    path = jsonl("in.jsonl", corpus(len(metric + weight), size))
    rows = dense(*WEIGHTS[weight], path)
    scores, threshold = scores_of(rows, rows, metric), THRESHOLDS[metric]
    if weight != "tfidf" and metric in ("dot", "euclidean"):
        threshold = 3 if metric == "dot" else 2
    for top, limit in ((4, None), (None, threshold), (2, threshold)):
        options = "--metric", metric, "--weight", weight, *options_for(top, limit)
        expected = list(brute_force(scores, metric, top, limit))
        assert expected
        assert listed(path, *options) == expected


@pytest.mark.parametrize("metric", ["cosine", "euclidean", "dot"])
def test_signed_hashes_equal_brute_force(metric):
    rows = dense("hash", jsonl("in.jsonl", corpus(5, 150)), "--signed", "--features", 64)
    found = listed("result.npz", "--metric", metric, "--weight", "count", "--top", 150)
    assert found == list(brute_force(scores_of(rows, rows, metric), metric, 150, None))


@pytest.mark.parametrize("metric", THRESHOLDS)
@pytest.mark.parametrize("size", [30, 900])
def test_queries_equal_brute_force_with_their_unknown_words_in_the_norm(metric, size):
    texts = corpus(7, size)
    asked = [f"{text} novel{place % 3}" for place, text in enumerate(texts[: size // 2])] + texts[
        :3
    ]
    path, queries = jsonl("in.jsonl", texts), jsonl("queries.jsonl", asked)
    words = write("words.txt", "\n".join(sorted(set(" ".join(texts + asked).split()))))
    command = WEIGHTS["binary" if metric == "jaccard" else "tfidf"]
    rows = dense(*command, path, "--vocab", words)
    scores = scores_of(dense(*command, queries, "--vocab", "result.vocab.json"), rows, metric)
    run("tfidf", path, "-o", "weights.npz")
    for source, top, limit in ((path, 5, None), ("weights.npz", None, THRESHOLDS[metric])):
        found = listed(source, "--against", queries, "--metric", metric, *options_for(top, limit))
        assert found == list(brute_force(scores, metric, top, limit, is_self=False))
    few = jsonl("few.jsonl", asked[:3])  # these are compared with a shortlist only
    found = listed(path, "--against", few, "--metric", metric, "--top", 4)
    assert found == list(brute_force(scores[:3], metric, 4, None, is_self=False))


def test_one_query_compiles_nothing_and_keeps_ties_in_order():
    texts = [*zipf_texts(0, 20_000), *["river bank", "a river"] * 20]
    result = run(
        "similarity",
        jsonl("in.jsonl", texts),
        *("--query", "river bank", "--top", 23, "--no-header"),
        env={"XDG_CACHE_HOME": os.devnull},
    )
    found = [int(line.split("\t")[1][1:]) for line in result.out.splitlines()]
    assert found == [*range(20_000, 20_040, 2), 20_001, 20_003, 20_005]
    assert "compiled" not in result.err


def test_one_query_names_its_results_from_every_block_of_a_saved_matrix():
    texts = [" ".join(f"w{row % 7}x{word}" for word in range(20)) for row in range(20_000)]
    for row in (0, 6240, 6241, 12_000, 19_999):  # a block holds 6,241 such rows
        texts[row] = "river " + texts[row].partition(" ")[2]
    run("tfidf", jsonl("in.jsonl", texts), "-o", "saved.npz")
    found = records("similarity", "saved.npz", "--query", "river")
    assert {row["neighbour"] for row in found} == {"d0", "d6240", "d6241", "d12000", "d19999"}


@pytest.mark.parametrize("metric", ["cosine", "jaccard", "euclidean"])
@pytest.mark.parametrize("size", [40, 900])
def test_groups_and_unique_equal_brute_force(metric, size):
    path, threshold = jsonl("in.jsonl", corpus(3, size)), THRESHOLDS[metric]
    rows = dense(*WEIGHTS["binary" if metric == "jaccard" else "tfidf"], path)
    sign, kept, expected = -1 if metric == "euclidean" else 1, [], []
    for document, scores in enumerate(scores_of(rows, rows, metric)):
        if close := [
            other for other in kept if sign * scores[other] >= sign * np.float32(threshold)
        ]:
            best = max(close, key=lambda other: sign * scores[other])
            expected.append((document, best, scores[best]))
        else:
            kept.append(document)
    options = path, "--metric", metric, "--threshold", threshold, "--ngrams", 1
    assert listed(*options, "--groups") == expected
    lines = Path(path).read_text().splitlines()
    assert run("similarity", *options, "--unique").out.splitlines() == [lines[row] for row in kept]


def test_the_same_bytes_at_any_jobs_even_when_results_overflow_a_block():
    path = jsonl("in.jsonl", [f"all {text}" for text in corpus(1, 900)])
    outputs = {run("similarity", path, "--threshold", 0, "-j", jobs).stdout for jobs in (1, 2, 5)}
    assert len(outputs) == 1
    assert outputs.pop().count(b"\n") == 1 + 1200 * 1199 // 2


def test_copies_score_exactly_one_and_zero():
    texts = [text for text in dict.fromkeys(zipf_texts(2, 300, longest=200)) if len(text) > 100]
    path = jsonl("in.jsonl", texts * 2)
    copies = [(row, row + len(texts)) for row in range(len(texts))]
    assert listed(path, "--threshold", 1) == [(*pair, 1) for pair in copies]
    distances = matrix("similarity", path, "--metric", "euclidean", "--threshold", 0)
    assert distances.matrix.data.tolist() == [0] * len(texts)
    assert distances.matrix.indices.tolist() == [second for _, second in copies]
    assert distances.terms == distances.ids


def test_fifty_thousand_copies():
    path = write("in.txt", "one and the same text\n" * 50_000 + "another\n")
    assert (
        run("similarity", path, "--split", "line", "--unique").out
        == "one and the same text\nanother\n"
    )


@pytest.mark.parametrize("is_saved", [False, True])
def test_bm25_ranks_as_bm25s_does(is_saved):
    texts = zipf_texts(4, 200)
    model = bm25s.BM25()
    model.index([text.split() for text in texts], show_progress=False)
    source, query = jsonl("in.jsonl", texts), max(texts, key=len)
    if is_saved:
        run("tfidf", source, "--scheme", "bm25", "-o", source := "bm25.npz")
    found = records("similarity", source, "--weight", "bm25", "--query", query)
    scores = model.get_scores(query.split())
    best = np.argsort(-scores, kind="stable")[:10]
    assert [row["neighbour"] for row in found] == [f"d{row}" for row in best]
    assert [row["score"] for row in found] == pytest.approx(scores[best], rel=1e-5)


def test_bm25_without_queries_asks_with_each_document():
    path = jsonl("in.jsonl", corpus(6, 40))
    scores = scores_of(dense("vectorize", path), dense("tfidf", path, "--scheme", "bm25"), "dot")
    assert listed(path, "--weight", "bm25") == list(brute_force(scores, "dot", 10, None))


def test_a_pruned_word_is_not_a_word_that_the_corpus_never_had():
    path = jsonl("in.jsonl", ["bank of chicago", "bank of ohio", "other"])
    same, other = "bank of chicago", "bank of destin"
    found = records(
        "similarity", path, "--min-df", 2, "--query", same, "--query", other, "--top", 1
    )
    assert found[0]["score"] == 1
    assert found[1]["score"] < 0.7


def test_a_query_with_no_known_word_says_so():
    result = run("similarity", "--query", "zebra", "--query", "cat", stdin="cat\n\ndog\n")
    assert result.out.splitlines()[1:] == ["cat\t(standard input):1\t1.0"]
    assert "1 with no match" in result.err
    assert "No known word in 1 of the queries: zebra" in result.err


def test_explain_lists_shared_terms_by_contribution():
    found = records(
        "similarity", "--explain", "--weight", "count", stdin="a b b b c c x\na b c y\n"
    )
    assert [row["terms"] for row in found] == [["b", "c", "a"]] * 2


def test_a_hashed_matrix_takes_queries_and_scores_go_to_a_matrix():
    run("hash", "-o", "hashed.npz", stdin="cat dog\nbird\n")
    run("similarity", "hashed.npz", "--query", "BIRD", "-o", "scores.npz")
    scores = bowcli.load("scores.npz")
    assert (scores.ids, scores.matrix.toarray().tolist()) == (["BIRD"], [[0, 1]])
    assert "similarity scores" in error("similarity", "scores.npz")


def test_two_matrices_need_the_same_columns():
    run("tfidf", "-o", "a.npz", stdin="cat dog\nbird\n")
    run("tfidf", "-o", "b.npz", stdin="cat fish\n")
    assert "different columns" in error("similarity", "a.npz", "--against", "b.npz")
    run("tfidf", "--vocab", "a.npz", "-o", "b.npz", stdin="dog cat\n")
    assert [row["score"] for row in records("similarity", "a.npz", "--against", "b.npz")] == [1]
    assert "weighted already" in error("similarity", "a.npz", "--weight", "count", status=2)


def test_unique_keeps_records_as_they_were():
    table = 'id;text\n1;"a\nb"\n2;a b\n3;c\n'
    assert run("similarity", write("in.csv", table), "--unique").out == 'id;text\n1;"a\nb"\n3;c\n'
    for name, text in (("docs/a", "x y"), ("docs/b", "X, y"), ("docs/c d", "z")):
        write(name, text)
    assert run("similarity", "docs", "--unique").out == "docs/a\ndocs/c d\n"
    array = write("in.json", json.dumps([{"text": "a", "n": 1}, {"text": "a"}], indent=1))
    assert json.loads(run("similarity", array, "--unique").out) == {"text": "a", "n": 1}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "options", "kept", "copy"),
    [
        ("in.csv", [], 'id,text\r\n1,"é\nb"\r\n2,"c\r\nd"\r\n', "3,c d\r\n"),
        ("in.tsv", [], "id\ttext\r1\té\r", "2\té"),
        ("in.jsonl", ["-0"], '{"text": "é"}\r\n{"text":"b"}\n', '{"text": "é"}\n'),
        ("in.txt", ["--split", "line"], "é\r\nb\r\n", "b\r\n"),
        ("in.txt", ["--split", "paragraph"], "é\r\nb\r\n\r\n", "é b\r\n"),
    ],
)
def test_unique_keeps_line_ends_marks_and_encodings(name, options, kept, copy, encoding):
    stated = ["--encoding", encoding] if encoding == "cp1252" else []
    write(name, (kept + copy).encode(encoding))
    assert run("similarity", name, "--unique", *options, *stated).stdout == kept.encode(encoding)


def test_unique_keeps_line_ends_across_blocks_and_workers():
    ends = ("\n", "\r\n", "\r")
    lines = [f"a{n} b{n} {'filler ' * (n % 7)}c{n}{ends[n % 3]}" for n in range(60_000)]
    path = write("in.txt", "".join(lines) + lines[5])
    found = run("similarity", path, "--split", "line", "--unique", "--max-df", "2", "-j", 2)
    assert found.out == "".join(lines)


def test_duplicates_have_their_words_in_the_same_order():
    text = "Paris to London\nLondon to Paris\n"
    assert run("similarity", "--unique", stdin=text).out == text
    assert run("similarity", "--unique", "--ngrams", 1, stdin=text).out == "Paris to London\n"


@pytest.mark.parametrize(
    "options", ["--ngrams 5", "--ngrams 5 --metric jaccard", "--min-length 6", "--max-df 1doc"]
)
@pytest.mark.parametrize("long", ["", "several longer words stand here\n"])
def test_copies_are_duplicates_however_short(options, long):
    text = f"red fox\n\n\n!\nred fox \n!\nblue fox\n{long}"
    found = records("similarity", "--groups", *options.split(), stdin=text)
    assert [(r["document"][-1], r["kept"][-1], r["score"]) for r in found] == [
        ("5", "1", 1),
        ("6", "4", 1),
    ]


def test_unique_lists_paths_so_that_they_can_be_read_back():
    write("c/a\nb", "x"), write("c/d", "x")
    assert run("similarity", "c", "--unique", "-0").out == "c/a\nb\0"
    assert "Add -0" in error("similarity", "c", "--unique")
    assert "different formats" in error("similarity", "c/d", jsonl("a.jsonl", ["y"]), "--unique")


@pytest.mark.parametrize(
    ("made_by", "options"),
    [
        ("vectorize --vocab other.json", ""),
        ("vectorize --binary", ""),
        ("tfidf --scheme textbook --vocab all.json", "--metric jaccard"),
        ("tfidf --scheme ltc --vocab all.json", ""),
    ],
)
def test_saved_queries_that_would_score_wrongly_are_refused(made_by, options):
    path = jsonl("in.jsonl", ["the cat cat", "the dog"])
    run("vocab", path, "-o", "all.json")
    run("vocab", "-o", "other.json", stdin="cat")
    run(*made_by.split(), path, "-o", "queries.npz")
    assert "Give the text" in error(
        "similarity", path, "--against", "queries.npz", *options.split()
    )


def test_saved_weights_bring_their_own_rules():
    path = jsonl("in.jsonl", ["cat cat cat dog", "bird", "fish"])
    run("tfidf", path, "--scheme", "bm25", "--k1", 0.3, "-o", "bm25.npz")
    assert "cannot tell duplicates" in error("similarity", "bm25.npz", "--groups", status=2)
    query = "--query", "cat cat dog", "--threshold", 1.1
    inherited = records("similarity", path, "--vocab", "bm25.npz", "--weight", "bm25", *query)
    assert inherited == records("similarity", "bm25.npz", *query) != []
    plain = records("similarity", path, "--query", "dog")
    assert records("similarity", path, "--vocab", "bm25.npz", "--query", "dog") == plain
    run("tfidf", "-o", "binary.npz", stdin=run("vectorize", path, "--binary", "-o", "-").stdout)
    assert records("similarity", "binary.npz", "--query", "cat cat cat dog")[0]["score"] == 1


def test_unique_never_mixes_formats():
    one, other = write("a.csv", "id,text\n1,a\n"), write("b.csv", "text,id\nb,2\n")
    assert "different formats or headers" in error("similarity", one, other, "--unique")
    assert "which is CSV" in error("similarity", one, "--unique", "-o", "x.jsonl", status=2)


def test_documents_that_share_nothing():
    result = run("similarity", "--metric", "euclidean", "--no-header", "-q", stdin="a\nb\n")
    assert (result.out.count("1.4142135"), result.err) == (2, "")


def test_compiling_works_where_no_cache_can_be_written():
    path = jsonl("in.jsonl", corpus(1, 600))
    first = run("similarity", path, env={"XDG_CACHE_HOME": os.devnull})
    assert first.stdout == run("similarity", path).stdout
    assert "compiled  the search" in first.err
    assert "compiled" not in run("similarity", path).err


def test_the_summary_counts_the_corpus_terms_and_the_fields_of_both_inputs():
    corpus = jsonl("in.jsonl", [{"body": "red fox"}, {"body": "red hen"}])
    options = corpus, "--text-field", "body"
    assert "terms  3\n" in run("similarity", *options, "--query", "red and new words").err
    options += "--against", jsonl("q.jsonl", [{"qid": "q1", "ask": "hen"}]), "--text-field", "ask"
    result = run("similarity", *options, "--id-field", "qid")
    assert "q1\tin.jsonl:2" in result.out
    assert "no record has" not in result.err
    assert "No record has" in error("similarity", *options, "--id-field", "other")


def test_no_cache_fails_a_run():
    env = {"XDG_CACHE_HOME": os.path.abspath("cache")}

    def search():
        return run("similarity", path, "--top", 1, env=env).out

    path = jsonl("in.jsonl", zipf_texts(0, 1500))
    on_a_full_disk = run("similarity", path, "--top", 1, **full_disk(5000, **env)).out
    assert search() == on_a_full_disk
    damaged, emptied = Path("cache").rglob("bowcli.*")
    whole = damaged.read_bytes()
    damaged.write_bytes(whole[:500] + bytes(500) + whole[1000:])
    emptied.write_bytes(b"")
    assert search() == on_a_full_disk
    assert emptied.stat().st_size > 0


def test_a_first_search_compiles_while_it_counts_and_a_failed_one_stops_that():
    env = {"XDG_CACHE_HOME": os.path.abspath("cache")}
    path = jsonl("in.jsonl", zipf_texts(0, 20_000))
    assert os.path.getsize(path) > 1 << 20
    broken = write("broken.jsonl", Path(path).read_text() + "{\n")
    assert "malformed JSON" in error("similarity", broken, "-j", 2, env=env)
    here = [own.pid for own in psutil.process_iter(["cwd"]) if own.info["cwd"] == os.getcwd()]
    assert here == [os.getpid()]
    first, second = (run("similarity", path, "--top", 1, "-j", 2, env=env) for _ in range(2))
    assert first.out == second.out
    assert ("compiled" in first.err, "compiled" in second.err) == (True, False)


def as_pairs(found):
    cells = found.tocoo()
    return sorted(zip(cells.row.tolist(), cells.col.tolist(), cells.data.tolist(), strict=True))


def random_rows(rng, kind, size=1500, width=900):
    """Some columns are frequent enough for tiles, and the rows' norms differ widely."""
    rows = rng.random((size, width)) < 0.9 / np.arange(1, width + 1) ** 0.8
    rows = (
        rows
        * {
            "sets": lambda: 1,
            "counts": lambda: rng.zipf(2, rows.shape).clip(max=1000),
            "signed": lambda: (
                rng.integers(-64, 64, rows.shape) * 2.0 ** rng.integers(-9, 9, (size, 1))
            ),
        }[kind]()
    )
    rows[rng.integers(size, size=200)] = rows[rng.integers(20, size=200)]
    rows[rng.integers(size, size=5)] = 0
    return rows.astype(float)


@pytest.mark.parametrize(
    ("metric", "kind"),
    [
        ("jaccard", "sets"),
        *((m, k) for m in ("cosine", "dot", "euclidean") for k in ("counts", "signed")),
    ],
)
def test_the_bounds_lose_no_neighbour(metric, kind):
    rows = random_rows(np.random.default_rng(len(metric + kind)), kind)
    asked = rows[:120] * (np.random.default_rng(0).random(rows[:120].shape) < 0.5)
    scores = scores_of(asked, rows, metric)
    middling = float(np.nanquantile(scores, 0.01 if metric == "euclidean" else 0.99))
    for top, threshold in ((1, None), (10, None), (150, None), (None, middling), (3, middling)):
        found = bowcli.neighbours(rows, top, metric=metric, threshold=threshold, queries=asked)
        assert as_pairs(found) == sorted(brute_force(scores, metric, top, threshold, is_self=False))


@pytest.mark.parametrize("metric", THRESHOLDS)
@pytest.mark.parametrize("shares", [[1, 0, 0], [0.9, 0, 0.1], [0.5, 0.5, 0]], ids=str)
def test_footers_lose_no_neighbour(metric, shares):
    """The shares are those of the documents with one footer, with another and with none."""
    rng = np.random.default_rng(len(metric))
    footers = np.repeat([[1, 0], [0, 1], [0, 0]], 60, axis=1)[rng.choice(3, 1500, p=shares)]
    rows = np.hstack([random_rows(rng, "sets"), footers])
    scores = scores_of(rows[:150], rows, metric)
    middling = float(np.nanquantile(scores, 0.01 if metric == "euclidean" else 0.99))
    for top, threshold in ((10, None), (None, middling)):
        found = bowcli.neighbours(rows, top, metric=metric, threshold=threshold, queries=rows[:150])
        assert as_pairs(found) == sorted(brute_force(scores, metric, top, threshold, is_self=False))


def test_a_query_with_more_terms_than_are_added_up():
    rng = np.random.default_rng(0)
    rows = (rng.random((60, 12_000)) < np.linspace(0.05, 0.5, 12_000)).astype(float)
    rows[:3], rows[3:6, :11_000] = 1, 0
    rows[0, :11_000] = 1 / 1024
    expected = brute_force(scores_of(rows, rows, "cosine"), "cosine", 5, None)
    assert as_pairs(bowcli.neighbours(rows, 5)) == sorted(expected)


def test_copies_and_a_shared_footer_tie_in_input_order():
    texts = [f"own{row} and the same footer" for row in range(30_000)] + ["a copy"] * 30_000
    found = matrix("similarity", jsonl("in.jsonl", texts), "--top", 3, "--metric", "jaccard").matrix
    assert found[[0, 2, 29_999]].indices.tolist() == [1, 2, 3, 0, 1, 3, 0, 1, 2]
    assert found[59_999].indices.tolist() == [30_000, 30_001, 30_002]
    assert set(found.data) == {np.float32(4 / 6), 1}


@pytest.mark.parametrize("size", [40, 1500], ids=["plain", "compiled"])
@pytest.mark.parametrize(
    ("ngrams", "threshold"),
    [((1, 1), 0.75), ((1, 2), 0.7), ((3, 3), 0.3), ((3, 5), 0.5), ((5, 5), 1)],
)
def test_near_duplicates_by_shingles_equal_python_sets(ngrams, threshold, size):
    rng, texts = random.Random(size), [text.split() for text in zipf_texts(1, size, 40, 30)]
    for words in rng.choices(texts, k=size):
        changed = [rng.choice(["ab", "cd"]) if rng.random() < 0.05 else word for word in words]
        texts.insert(
            rng.randrange(len(texts)), changed[rng.choice([0, 0, 2]) :] * rng.choice([1, 1, 2])
        )
    lengths, kept, expected = range(ngrams[0], ngrams[1] + 1), {}, []
    for row, words in enumerate(texts):
        own = {tuple(words[i : i + n]) for n in lengths for i in range(len(words) - n + 1)}
        own = own or {tuple(words) or row}  # then only an exact copy matches
        scores = {k: np.float32(len(own & other) / len(own | other)) for k, other in kept.items()}
        best = max(scores, key=scores.get, default=None)
        if scores and scores[best] >= np.float32(threshold):
            expected.append((row, best, scores[best]))
        else:
            kept[row] = own
    path = jsonl("in.jsonl", list(map(" ".join, texts)))
    span = "{}-{}".format(*ngrams)
    options = path, "--metric", "jaccard", "--threshold", threshold, "--ngrams", span
    assert listed(*options, "--groups") == expected
    sampling = after("import bowcli.similarity.shingling as s; s.MOST_SAMPLED = 100")
    assert listed(*options, "--groups", command=sampling) == expected
    assert [int(row["id"][1:]) for row in records("similarity", *options, "--unique")] == list(kept)
