"""URLs give the results of local files, and their failures are errors."""

import gzip
import io
import re
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pytest
from servers import SECRET, Cluster, Store, web_server
from support import (
    REVIEWS,
    SAMPLES,
    after,
    error,
    jsonl,
    matrix,
    records,
    run,
    same_matrix,
    write,
    zipf_texts,
)

import bowcli


@pytest.fixture(scope="module")
def running_store():
    with Store() as running:
        yield running


@pytest.fixture
def store(running_store, monkeypatch):
    running_store.trouble, running_store.bucket = None, uuid.uuid4().hex
    running_store.url = f"s3://{running_store.bucket}"
    running_store.s3.create_bucket(Bucket=running_store.bucket)
    for name, value in running_store.env.items():
        monkeypatch.setenv(name, value)
    return running_store


def put(store, name, content):
    store.s3.put_object(Bucket=store.bucket, Key=name, Body=content)
    return f"{store.url}/{name}"


def large_corpus():
    records = [{"text": text} for text in zipf_texts(0, 30_000, words=20_000)]
    return Path(jsonl("large.jsonl", records)).read_bytes()


def test_a_prefix_of_over_a_thousand_keys_is_walked_as_a_folder(store):
    table = io.BytesIO()
    pd.DataFrame({"text": ["from parquet"]}).to_parquet(table)
    files = {f"docs/many/{n}.txt": f"word{n}".encode() for n in range(1010)} | {
        "docs/a b/what?.txt": b"odd name",
        "docs/a-b/z.jsonl.gz": gzip.compress(b'{"text": "packed"}\n'),
        "docs/a/t.parquet": table.getvalue(),
        "docs/a/t.csv": b"text\ncell\n",
        "docs/a/_SUCCESS": b"",
        "docs/.git/x": b"hidden",
        "docs/skip/x.txt": b"excluded",
        "docs/top.txt": b"unlabelled",
        "docs2/x.txt": b"beside the prefix",
    }
    for name, content in files.items():
        write(name, content)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda pair: put(store, *pair), [*files.items(), ("docs/empty/", b"")]))
    options = "--exclude", "skip/", "--label-from", "folder"
    local, far = run("vectorize", "docs", *options), run("vectorize", f"{store.url}/docs", *options)
    assert far.out.replace(f"{store.url}/", "") == local.out
    assert re.search("passed over.*", far.err)[0] == re.search("passed over.*", local.err)[0]


def test_outputs_vocabularies_and_models_can_be_in_a_store(store):
    corpus = put(store, "in.jsonl", REVIEWS.read_bytes())
    run("tfidf", REVIEWS, "-o", "local.npz")
    run("tfidf", corpus, "-o", f"{store.url}/a.npz")
    run("tfidf", corpus, "-o", f"{store.url}/shards/")
    found = store.contents(store.bucket)
    assert sorted(found) == [
        *("a.npz", "a.vocab.json", "in.jsonl"),
        *("shards/00000.npz", "shards/manifest.json", "shards/vocabulary.json"),
    ]
    assert found["a.npz"] == Path("local.npz").read_bytes()
    expected = run("tfidf", "--vocab", "local.npz", stdin="good pizza").out
    for name in ("a.npz", "a.vocab.json", "shards", "shards/"):
        assert run("tfidf", "--vocab", f"{store.url}/{name}", stdin="good pizza").out == expected
    for name in ("a.npz", "shards"):
        assert run("similarity", f"{store.url}/{name}").out == run("similarity", "local.npz").out
        assert same_matrix(f"{store.url}/{name}", "local.npz")
    run("classify", corpus, "--save", f"{store.url}/model.npz")
    assert records("predict", f"{store.url}/model.npz", stdin="terrible")[0]["label"] == "negative"
    assert "overwrite an input" in error("tokens", corpus, "-o", corpus, status=2)


def test_workers_fetch_their_own_ranges_and_write_to_the_store(store, tmp_path):
    url = put(store, "large.jsonl", large_corpus())
    with Cluster(tmp_path, threads=[2, 1], env=store.env) as cluster:
        store.requests.clear()
        run("tfidf", url, "-o", f"{store.url}/out/", *cluster.option)
    starts = {r for method, path, r in store.requests if method == "GET" and "large" in path and r}
    assert len(starts) > 4
    found, expected = bowcli.load(f"{store.url}/out"), matrix("tfidf", "large.jsonl")
    assert (found.matrix != expected.matrix).nnz == 0
    assert found.ids == [f"{store.url}/{id}" for id in expected.ids]
    assert not any(SECRET.encode() in content for content in store.contents(store.bucket).values())


def test_a_missing_object_and_refused_access_are_errors_that_cannot_be_skipped(store):
    for name in ("none.jsonl", "none/"):
        assert "no such object" in error("vocab", f"{store.url}/{name}")
    assert "no such object" in error("vocab", REVIEWS, "-o", "s3://no-such-bucket/v.json")
    for name in "abc":
        put(store, f"docs/{name}.txt", b"some words")
    store.trouble = lambda method, path, _: "refuse" if path.endswith("b.txt") else None
    message = error("vocab", f"{store.url}/docs", "--on-error", "skip")
    assert "docs/b.txt: cannot read it: access is refused" in message
    store.trouble = lambda *_: "refuse"
    assert "access is refused" in error("vocab", f"{store.url}/docs/")


def test_a_listing_that_fails_on_its_second_page_is_an_error(store):
    for name in ("a.txt", "b.txt", "c.txt"):
        put(store, f"docs/{name}", b"some words")

    def trouble(method, path, request):
        if "list-type" in request["QUERY_STRING"]:
            request["QUERY_STRING"] += "&max-keys=2"
        return "refuse" if "continuation" in request["QUERY_STRING"] else None

    store.trouble = trouble
    assert "access is refused" in error("vocab", f"{store.url}/docs/")


def test_a_dropped_connection_or_a_replaced_object_is_never_a_short_corpus(store):
    url = put(store, "large.jsonl", large_corpus())
    store.trouble = lambda method, *_: "drop" if method == "GET" else None
    impatient = after("import s3fs; s3fs.S3FileSystem.retries = s3fs.S3FileSystem.read_timeout = 1")
    assert "cannot read it" in error("vocab", url, "--on-error", "skip", command=impatient)

    def replace_it(method, *_):
        if method == "GET":
            store.trouble = None
            put(store, "large.jsonl", Path("large.jsonl").read_bytes().upper())

    store.trouble = replace_it
    assert "changed while read" in error("vocab", url)


@pytest.mark.parametrize("output", ["out/", "out.npz"])
def test_a_store_that_fails_part_way_keeps_one_whole_result(store, output):
    url, outcomes = f"{store.url}/{output}", []
    for allowed in range(8):
        store.trouble = None
        run("tfidf", "-o", url, stdin="old\n")
        writes = iter(range(100))
        store.trouble = lambda method, *_, n=allowed, writes=writes: (
            "refuse" if method == "PUT" and next(writes) >= n else None
        )
        result = run("tfidf", "-o", url, stdin="new\n", status=None)
        assert bowcli.load(url).terms == ["old" if result.returncode else "new"]
        outcomes.append(result.returncode)
        if outcomes[-2:] == [0, 0]:
            break
    assert outcomes[:3] == [1, 1, 1]
    assert outcomes[-1] == 0


def test_the_web_serves_files_and_folders_without_giving_away_credentials():
    write("site/in.jsonl", large_corpus())
    write("site/docs/a.txt", "two\nlines")
    pd.DataFrame({"text": ["from parquet"]}).to_parquet("site/t.parquet")
    run("tfidf", SAMPLES / "reviews", "-o", "site/saved.npz")
    with web_server("site") as plain:
        secret = plain.replace("://", f"://ada:{SECRET}@")
        inputs = f"{secret}/in.jsonl?signature={SECRET}", f"{secret}/t.parquet", f"{plain}/docs/"
        result = run(
            "tfidf", *inputs, "--label-from", "input", "-o", f"{secret}/out.npz?k={SECRET}"
        )
        assert SECRET not in result.err
        assert SECRET.encode() not in Path("site/out.npz").read_bytes()
        found, expected = (
            bowcli.load("site/out.npz"),
            matrix("tfidf", "site/in.jsonl", "site/t.parquet", "site/docs"),
        )
        assert (found.matrix != expected.matrix).nnz == 0
        assert found.ids == [id.replace("site", plain) for id in expected.ids]
        assert run("show", f"{plain}/saved.npz", "--keywords", 1).out.count("\n") == 61
        assert records("tfidf", "--vocab", f"{plain}/saved.npz", stdin="pizza")[0]["terms"] == {
            "pizza": 1
        }

        write("site/cut.jsonl", large_corpus())
        causes = {"none": "no such object", "private": "access is refused", "cut": "cannot read it"}
        for name, cause in causes.items():
            message = error(
                "vocab", f"{secret}/{name}.jsonl?signature={SECRET}", "--on-error", "skip"
            )
            assert f"{plain}/{name}.jsonl: " in message
            assert cause in message
            assert SECRET not in message
    assert SECRET not in error("vocab", f"{secret}/in.jsonl?signature={SECRET}")


def test_retries_put_no_credentials_into_a_programs_log():
    logging = after("import logging; logging.basicConfig(level=logging.DEBUG)")
    with web_server(".") as plain:
        secret = plain.replace("://", f"://ada:{SECRET}@")
        message = error("vocab", f"{secret}/busy.jsonl?signature={SECRET}", command=logging)
    assert f"{plain}/busy.jsonl: cannot read it: 503" in message
    assert SECRET not in message


def test_a_url_of_the_wrong_kind_of_file_is_named_without_credentials():
    write("site/names.txt", "Ada\n")
    run("vocab", "site/names.txt", "-o", "site/words.json")
    with web_server("site") as plain:
        url = f"{plain}/words.json?signature={SECRET}"
        message = error("match", "site/names.txt", url)
        with pytest.raises(bowcli.DataError) as caught:
            bowcli.Classifier.load(url)
    assert f"{plain}/words.json: it has no rows to join" in message
    assert str(caught.value).startswith(f"{plain}/words.json: not a model")


def test_other_file_systems_work_and_a_local_run_loads_none():
    with ZipFile("all.zip", "w") as archive:
        archive.writestr("docs/a.txt", "zipped words")
    assert records("vectorize", "zip://docs::all.zip")[0]["terms"] == {"words": 1, "zipped": 1}
    without = after("import sys; sys.modules['fsspec'] = None")
    run("tfidf", REVIEWS, "-o", "out/", command=without)
    assert "nosuch://x: " in error("vocab", "nosuch://x")


@pytest.mark.parametrize(
    "query",
    ["n=it's&token=", "n=my file&token=", "name*=UTF-8''a.txt&sig=", "mail=a@b.c&next=http://x/"],
)
def test_no_query_reaches_an_id_or_hides_the_format(query):
    jsonl("site/in.jsonl", [{"text": "one"}, {"text": "two"}])
    with web_server("site") as plain:
        url = f"{plain.replace('://', '://me:PASS WORD@')}/in.jsonl?{query}{SECRET}"
        result = run("tokens", url)
    assert result.out.splitlines()[1:] == [f"{plain}/in.jsonl:1\tone", f"{plain}/in.jsonl:2\ttwo"]
    assert not re.search(f"{SECRET}|PASS", result.err)


def test_odd_names_below_a_url_are_those_of_a_folder(store):
    names = [
        "a/café.txt",
        "a/b c.txt",
        "a/what?id=1.txt",
        "a/what?id=2.txt",
        "b/x::y.txt",
        "b/t.csv",
    ]
    with ZipFile("all.zip", "w") as archive:
        for name in names:
            put(store, write(f"site/d/{name}", "text\nwords"), b"text\nwords")
            archive.writestr(f"d/{name}", "text\nwords")
    options = "--exclude", "b c.txt", "--label-from", "file"
    expected = run("vectorize", "site/d", *options).out
    assert (
        run("vectorize", f"{store.url}/site/d", *options).out.replace(f"{store.url}/", "")
        == expected
    )
    assert run("vectorize", "zip://d::all.zip", *options).out.replace("all.zip", "site") == expected
    with web_server("site") as plain:
        assert run("vectorize", f"{plain}/d/?k=v", *options).out.replace(plain, "site") == expected


NOTES_EACH_OPENING = """
from zipfile import ZipFile
def noted(*arguments, start=ZipFile.__init__, **options):
    with open("openings", "a") as file:
        file.write(".")
    start(*arguments, **options)
ZipFile.__init__ = noted
"""


@pytest.mark.parametrize("jobs", ["1", "3"])
def test_an_archive_is_not_opened_anew_for_each_of_its_members(jobs):
    texts = {f"d/{n % 50:02}/{n:04}.txt": f"w{n} all" for n in range(7000)}
    with ZipFile("all.zip", "w") as archive:
        for name, text in texts.items():
            archive.writestr(name, text)
    rows = records("tokens", "zip://d::all.zip", "--jobs", jobs, command=after(NOTES_EACH_OPENING))
    assert [row["terms"] for row in rows] == [texts[name].split() for name in sorted(texts)]
    assert len(Path("openings").read_text()) < 10


def test_a_url_of_a_local_file_does_not_get_past_the_guard():
    url = f"file://{Path(jsonl('in.jsonl', ['one'])).resolve()}"
    with ZipFile("all.zip", "w") as archive:
        archive.write("in.jsonl")
    for source, output in ((url, "in.jsonl"), ("in.jsonl", url), ("zip://::all.zip", "all.zip")):
        assert "overwrite an input" in error(
            "tokens", source, "-o", output, "--format", "tsv", status=2
        )
