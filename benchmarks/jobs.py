"""The benchmark's jobs. In a command, {name} is a corpus, and files are written where it runs."""

import shlex
from pathlib import Path
from typing import NamedTuple

STOP_WORDS = Path(__file__).resolve().parent.parent / "bowcli/analysis/stopwords/english.txt"


class Job(NamedTuple):
    name: str
    ours: str
    rivals: dict[str, str]
    before: str = ""  # untimed; its files are in the folder above
    runs: int = 5


def peers(names: str, corpus: str, options: str = "") -> dict[str, str]:
    return {name: f"peer {name} {corpus} . {options}" for name in names.split()}


def counts(name: str, corpus: str, rivals: str = "polars", options: str = "", runs: int = 5) -> Job:
    ours = f"bowcli vectorize {corpus} -o out.npz"
    return Job(name, ours, peers(rivals, corpus, options), runs=runs)


def variation(name: str, command: str, baseline: str, before: str = "") -> Job:
    return Job(name, command, {"plain": baseline}, before, runs=3)


ENGLISH, GCIDE, WORDNET, FOUR = (
    "{english.jsonl}",
    "{gcide.jsonl}",
    "{wordnet.jsonl}",
    "{four.jsonl}",
)
PROSE = "{prose.jsonl}"
PLAIN = f"bowcli vectorize {ENGLISH} -o out.npz"
DUPLICATES = "--ngrams 5 --metric jaccard --threshold 0.8 --groups -o out.tsv"
CHARS = "--analyzer char --ngrams 3"
SCALE = "bowcli tfidf --ngrams 1-2 --min-df 2 -o out.npz"

COUNTING = [
    counts("vectorize", ENGLISH, "polars sklearn"),
    Job(
        "tfidf", f"bowcli tfidf {ENGLISH} -o out.npz", peers("polars sklearn", ENGLISH, "job=tfidf")
    ),
    Job(
        "bigrams",
        f"{PLAIN} --ngrams 1-2",
        peers("polars sklearn", ENGLISH, "terms=bigrams"),
        runs=3,
    ),
    Job(
        "tfidf, prose",
        f"bowcli tfidf {PROSE} -o out.npz",
        peers("polars", PROSE, "job=tfidf"),
    ),
    variation(
        "trigrams, prose",
        f"bowcli tfidf {PROSE} --ngrams 1-3 --min-df 5 -o out.npz",
        f"bowcli tfidf {PROSE} -o out.npz",
    ),
    Job(
        "hash, prose",
        f"bowcli hash {PROSE} -o out.npz",
        peers("sklearn", PROSE, "job=hash"),
        runs=3,
    ),
    Job("hash", f"bowcli hash {ENGLISH} -o out.npz", peers("sklearn", ENGLISH, "job=hash"), runs=3),
    Job(
        "given vocabulary",
        f"bowcli tfidf {ENGLISH} --vocab ../fit.vocab.json -o out.npz",
        peers("sklearn", ENGLISH, "job=transform vocab=../fit"),
        f"bowcli tfidf {ENGLISH} -o fit.npz; peer sklearn {ENGLISH} . job=fit vocab=fit",
        runs=3,
    ),
    Job("compat", f"{PLAIN} --compat sklearn", peers("sklearn", ENGLISH, "terms=sklearn"), runs=3),
    Job(
        "characters",
        f"bowcli vectorize {WORDNET} {CHARS} -o out.npz",
        peers("lenlp", WORDNET, "terms=chars"),
        runs=3,
    ),
    counts("text: 26 languages", "{handbook.jsonl}"),
    counts("text: Russian", "{russian.jsonl}"),
    counts("text: Chinese and Japanese", "{cjk.jsonl}", options="terms=pairs"),
    counts("text: random ids", "{ids.jsonl}"),
    counts("text: tweet-sized", "{tweets.jsonl}"),
    counts("input: long files", "{kernel}"),
    counts("input: 50,000 small files", "{passages}"),
    counts("input: 50,000 tiny files", "{tree}"),
    counts("input: many unused fields", "{wide.jsonl}"),
    counts("input: CSV", "{english.csv}"),
    counts("input: Parquet", "{english.parquet}"),
    counts("input: gzip", "{english.jsonl.gz}", runs=3),
    Job(
        "input: pipe",
        f"cat {ENGLISH} | bowcli vectorize -o out.npz",
        peers("polars", ENGLISH),
        runs=3,
    ),
    counts("reader: HTML", "{pages.html}", "sklearn", runs=3),
    *(
        counts(f"reader: {format}", f"{{wordnet.{format}}}", "sklearn", runs=3)
        for format in ("pdf", "docx", "eml", "mbox", "srt", "xlsx", "fasttext")
    ),
    counts("size: 5 MB", "{5mb.jsonl}"),
    counts("size: 1 GB", "{1gb.jsonl}", runs=1),
    *(
        Job(
            f"four documents: {command}",
            f"bowcli {command} {FOUR} -o {out}",
            peers(rivals, FOUR, f"job={job}"),
        )
        for command, out, job, rivals in (
            ("vocab", "out.json", "counts", "polars sklearn"),
            ("vectorize", "out.npz", "counts", "polars sklearn"),
            ("tfidf", "out.npz", "tfidf", "polars sklearn"),
            ("hash", "out.npz", "hash", "sklearn"),
            ("similarity", "out.npz", "similarity", "sp_matmul_rs sklearn"),
        )
    ),
]
SIMILARITY = [
    *(
        Job(
            f"similarity: {name}",
            f"bowcli similarity {corpus} {ours} -o out.npz",
            peers("sp_matmul_rs", corpus, f"job=similarity {theirs}"),
            f"cp {shlex.quote(str(STOP_WORDS))} stop",
            runs,
        )
        for name, corpus, ours, theirs, runs in (
            ("top 10, prose", PROSE, "", "", 1),
            ("top 10, gcide", GCIDE, "", "", 1),
            ("pairs at 0.8", GCIDE, "--threshold 0.8", "threshold=0.8", 1),
            ("no stop words", GCIDE, "--stop-words english", "stop=../stop", 1),
            ("long files", "{kernel}", "", "", 5),
            ("names", "{names.jsonl}", CHARS, "terms=chars", 3),
        )
    ),
    Job(
        "similarity: Jaccard, prose",
        f"bowcli similarity {PROSE} --metric jaccard -o out.npz",
        {"similaripy": f"task jaccard {PROSE}"},
        runs=1,
    ),
    Job(
        "similarity: near-duplicates",
        f"bowcli similarity {{reposts.jsonl}} {DUPLICATES}",
        {"rensa": "task duplicates {reposts.jsonl}"},
        runs=3,
    ),
    Job(
        "similarity: 5,000 queries",
        "bowcli similarity ../saved.npz --against {questions.jsonl} -o out.tsv",
        {"tantivy": "task search ../index {questions.jsonl}"},
        f"bowcli tfidf {PROSE} --scheme bm25 -o saved.npz; task index {PROSE} index",
        runs=3,
    ),
    variation(
        "similarity: first run",
        "XDG_CACHE_HOME=$PWD/cold bowcli similarity {kernel} -o out.npz",
        "bowcli similarity {kernel} -o out.npz",
    ),
    variation(
        "similarity: one query",
        "bowcli similarity ../saved.npz --query 'the bank of a river'",
        f"bowcli tfidf {FOUR} -o out.npz",
        f"bowcli tfidf {ENGLISH} -o saved.npz",
    ),
]
LABELLED = "{labelled.jsonl}"
TASKS = [
    Job(
        "task: match",
        "bowcli match {slips.jsonl} {firms.jsonl} -o out.csv",
        {"sp_matmul_rs": "task match {slips.jsonl} {firms.jsonl}"},
    ),
    Job(
        "task: classify",
        f"bowcli classify {LABELLED} --ngrams 1-2",
        {"sklearn": f"task classify {LABELLED}"},
        runs=3,
    ),
    Job(
        "task: --try",
        f"bowcli classify {LABELLED} --try ngrams=1,1-2 --try c=0.1,0.3,1",
        {"sklearn": f"task grid {LABELLED}"},
        runs=1,
    ),
    Job(
        "task: predict",
        f"bowcli predict ../model.npz {ENGLISH} -o out.tsv",
        {"sklearn": f"task predict ../model.pickle {ENGLISH}"},
        f"bowcli classify {LABELLED} --ngrams 1-2 --save model.npz;"
        f"task fit {LABELLED} model.pickle",
        runs=3,
    ),
]
EXPLORING = [
    *(
        Job(
            f"explore: {method}, {name}",
            f"bowcli topics {corpus} --topics 8 --method {method} --documents -o out.tsv",
            {"sklearn": f"task topics {corpus} {method}"},
            runs=runs,
        )
        for name, corpus, runs in (("labelled", LABELLED, 3), ("english", ENGLISH, 1))
        for method in ("nmf", "kmeans")
    ),
    *(
        variation(
            f"explore: {view}, {name}",
            f"bowcli show {corpus} {view} --label-pattern '[a-z]+' -o out.tsv",
            f"bowcli vectorize {corpus} -o out.npz",
        )
        for view, name, corpus in (
            ("--keyness", "english", ENGLISH),
            ("--term river --by-label", "english", ENGLISH),
            ("--term river --by-label", "1 GB", "{1gb.jsonl}"),
            ("--term river --context 5", "english", ENGLISH),
            ("--term river --context 5", "1 GB", "{1gb.jsonl}"),
        )
    ),
]
OPTIONS = [
    *(
        variation(f"option: {option}", f"{PLAIN} {option}", PLAIN)
        for option in (
            "--stop-words english",
            "--stem english",
            "--strip-accents",
            "--strip-html",
            "--strip-urls",
            "--language french",
            "--language turkish",
            "--min-length 3",
            "--no-numbers",
            "--no-lowercase",
            r"--token-pattern '[#@]?\w+'",
            "--analyzer char-wb --ngrams 3",
            "--dtype float64",
        )
    ),
    variation(
        "option: --phrases",
        f"{PLAIN} --phrases ../phrases.tsv",
        PLAIN,
        f"bowcli phrases {ENGLISH} --min-count 20 -o phrases.tsv",
    ),
    variation(
        "option: --break-at-punctuation",
        f"{PLAIN} --ngrams 1-2 --break-at-punctuation",
        f"{PLAIN} --ngrams 1-2",
    ),
    *(
        variation(f"command: {command}", f"bowcli {command} {ENGLISH} > out", PLAIN)
        for command in (
            "tfidf --scheme bm25 -o -",
            "tfidf --scheme Ltc -o -",
            "hash --signed -o -",
            "vocab",
            "vectorize",
            "tfidf --format svm",
            "tfidf --format mtx",
            "tokens",
            "phrases",
            "show --keywords 5",
        )
    ),
    variation(
        "command: tfidf, piped",
        f"bowcli tfidf {ENGLISH} | wc -c",
        f"bowcli tfidf {ENGLISH} -o out.npz",
    ),
]
AT_SCALE = [
    Job(
        "scale: 2 GB",
        f"{SCALE} {{2gb.jsonl}} --memory 1G",
        {"unbounded": f"{SCALE} {{2gb.jsonl}}", "a tenth": f"{SCALE} {{200mb.jsonl}} --memory 1G"},
        runs=1,
    )
]
GROWTH = [
    Job(
        f"growth: {name}",
        f"bowcli similarity {{{large}.jsonl}} {options}",
        {"a tenth": f"bowcli similarity {{{small}.jsonl}} {options}"},
        runs=1,
    )
    for name, large, small, options in (
        ("top 10 of copies", "copies", "fewer_copies", "-o out.npz"),
        ("top 10 with a footer", "footers", "fewer_footers", "-o out.npz"),
        ("Jaccard with a footer", "footers", "fewer_footers", "--metric jaccard -o out.npz"),
        (
            "groups with a footer",
            "footers",
            "fewer_footers",
            "--groups --metric jaccard -o out.tsv",
        ),
        ("near-duplicates of 1 GB", "1gb", "100mb", f"{DUPLICATES} --memory 2G"),
    )
]
JOBS = [*COUNTING, *SIMILARITY, *TASKS, *EXPLORING, *OPTIONS, *AT_SCALE, *GROWTH]
