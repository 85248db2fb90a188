"""One contract for every reader, and files as people really save them."""

import bz2
import codecs
import csv
import gzip
import io
import json
import lzma
import os
import random
from concurrent.futures import InterpreterPoolExecutor
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xopen
from support import after, error, jsonl, records, run, shell, terms, write, zipf_texts

import bowcli
from bowcli.corpus import stamping

RECORDS = [
    {"id": "1", "label": "pos", "text": 'Café, "très" bon;\nreally'},
    {"id": "b\tc", "label": "neg", "text": ""},
    {"id": "3", "label": "neg", "text": "我喜欢 it"},
]
EXPECTED = [
    {"id": "1", "label": "pos", "terms": {"bon": 1, "café": 1, "really": 1, "très": 1}},
    {"id": "b\tc", "label": "neg", "terms": {}},
    {"id": "3", "label": "neg", "terms": {"it": 1, "喜欢": 1, "我喜": 1}},
]


def table(rows, separator=",", header=("id", "label", "text"), **options):
    writer = csv.writer(out := io.StringIO(), delimiter=separator, lineterminator="\n", **options)
    writer.writerows([header, *(row.values() for row in rows)])
    return out.getvalue()


def zstd(data):
    with xopen.xopen("packed.zst", "wb", threads=0) as file:
        file.write(data)
    return Path("packed.zst").read_bytes()


WRITERS = {
    "jsonl": lambda rows: "".join(
        json.dumps(row, ensure_ascii=False) + "\n" for row in rows
    ).encode(),
    "json": lambda rows: json.dumps(rows, indent=2, ensure_ascii=False).encode(),
    "csv": lambda rows: table(rows).encode(),
    "tsv": lambda rows: table(rows, "\t").encode(),
    "parquet": lambda rows: pd.DataFrame(rows).to_parquet(),
}
PACKERS = {
    "": bytes,
    ".gz": lambda data: gzip.compress(data, mtime=0),  # or a test's name could hold the time
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
    ".zst": zstd,
}
SAVINGS = {
    "mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "blank lines": lambda text: f"\n{text}\n \n\n".encode(),
    "no last line end": lambda text: text.rstrip("\n").encode(),
}


@pytest.mark.parametrize("packing", PACKERS)
@pytest.mark.parametrize("format", WRITERS)
def test_every_reader_from_a_file_and_a_pipe(format, packing):
    data = PACKERS[packing](WRITERS[format](RECORDS))
    assert records("vectorize", write(f"in.{format}{packing}".upper(), data)) == EXPECTED
    stated = ["--input-format", format] if format in ("csv", "tsv") else []
    assert records("vectorize", *stated, stdin=data) == EXPECTED


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("format", ["jsonl", "json", "csv"])
def test_every_way_to_save(format, saving):
    data = SAVINGS[saving](WRITERS[format](RECORDS).decode())
    assert records("vectorize", write(f"in.{format}", data)) == EXPECTED


@pytest.mark.parametrize("format", WRITERS)
def test_large_files_are_cut_only_between_documents(format):
    texts = [f'{text}\n"{n}",' for n, text in enumerate(zipf_texts(0, 30_000))] + ["big " * 700_000]
    rows = [{"id": str(n), "label": "x", "text": text} for n, text in enumerate(texts)]
    data = WRITERS[format](rows)
    data = data.replace(b"\n", b"\r\n") if format in ("csv", "json") else data
    found = records("tokens", write(f"in.{format}", data), "-j", 2)
    assert [row["document"] for row in found] == [row["id"] for row in rows]
    assert [row["terms"] for row in found] == [
        t.replace('"', " ").replace(",", " ").split() for t in texts
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.ndjson", WRITERS["jsonl"](RECORDS)),
        ("in.json", WRITERS["jsonl"](RECORDS)),
        ("in.json", json.dumps(RECORDS)),
        ("in.jsonl", "".join(json.dumps(row, indent=1) for row in RECORDS)),
        (
            "in.jsonl",
            WRITERS["jsonl"](
                [{"id": 1.0, "x": float("nan")} | r | {"id": 1} for r in RECORDS[:1]] + RECORDS[1:]
            ),
        ),
        (
            "in.jsonl",
            "".join(json.dumps(r | {"text": r["text"] + "\ud83d"}) + "\n" for r in RECORDS),
        ),
        (
            "in.jsonl",
            "".join(json.dumps(r | {"text": r["text"] or float("nan")}) + "\n" for r in RECORDS),
        ),
        ("in.csv", table(RECORDS, ";")),
        ("in.csv", table(RECORDS).replace(",pos,", ", pos , ").replace("我喜欢 ", "我喜欢\0")),
        ("in.csv", table(RECORDS, "\t", quoting=csv.QUOTE_ALL)),
        ("in.csv", table(RECORDS, header=(" ID", "Label ", " TEXT "))),
        ("in.csv", "sep=;\nReviews, in text form\n;;\n" + table(RECORDS, ";") + ";;\n"),
    ],
)
def test_odd_but_ordinary_files(name, content):
    assert records("vectorize", write(name, content)) == EXPECTED


def test_quotes_in_an_unquoted_tsv_and_commas_in_a_single_column_are_text():
    unquoted = write("in.tsv", 'text\tid\n"a" b\t1\n"c\t2\nd 5\t3\n')
    paired = write("paired.tsv", 'id\ttext\n1\t"a\n2\tb\n3\t15"\n')
    assert terms("tokens", paired) == [["a"], ["b"], ["15"]]
    assert terms("tokens", unquoted) == [["a", "b"], ["c"], ["d", "5"]]
    assert terms("tokens", write("in.csv", 'text\na, b\n""\n\n"c\nd"\n')) == [
        ["a", "b"],
        [],
        ["c", "d"],
    ]


def test_fields_are_joined_and_reached_inside():
    rows = [
        {"title": "a", "chat": [{"say": "b"}, {"other": 1}, {"say": ["c", 4]}], "meta": {"n": 7}},
        {"title": None, "meta": {}},
        {"chat.say": "d", "meta": {"n": True}},
    ]
    options = "--text-field", "title", "--text-field", "chat.say", "--id-field", "meta.n"
    found = records("tokens", jsonl("in.jsonl", rows), *options)
    assert [list(row.values()) for row in found] == [
        ["7", list("abc4")],
        ["in.jsonl:2", []],
        ["true", ["d"]],
    ]


def test_lines_and_paragraphs():
    path = write("in.txt", "a\n\nb\nc\n \n\nd\n\n\n")
    by_line = records("tokens", path, "--split", "line")
    assert [row["terms"] for row in by_line] == [["a"], [], ["b"], ["c"], [], [], ["d"]]
    by_paragraph = [list(row.values()) for row in records("tokens", path, "--split", "paragraph")]
    assert by_paragraph == [["in.txt:1", ["a"]], ["in.txt:3", ["b", "c"]], ["in.txt:7", ["d"]]]
    assert terms("tokens", "--split", "file", stdin="a\nb") == [["a", "b"]]
    assert "one document a line" in run("vocab", stdin="{not json}\n").err


def test_line_numbers_hold_across_blocks_and_workers():
    path = write("in.txt", "word\n" * 400_000 + "\n" * 700_000 + "last\n" + "\n" * 700_000)
    lines = run("tokens", path, "--split", "line", "--no-header", "-j", 2).out.splitlines()
    assert (len(lines), lines[-1]) == (1_100_001, "in.txt:1100001\tlast")
    bad = write("in.jsonl", '{"text": "a few words"}\n\n' * 150_000 + '{"text": oops}\n')
    assert "in.jsonl:300001: malformed JSON at column 10" in error("vocab", bad, "-j", 2)


def test_a_folder_is_walked_in_order_and_what_is_no_document_is_passed_over():
    for name in ("c/b/2.txt", "c/b/10", "c/a b/new\nline.md", "c/README", "c/.hidden", "c/.git/x"):
        write(name, "word")
    write(os.fsdecode(b"c/b/caf\xe9.txt"), "wide".encode("utf-16"))
    write("c/b/z.txt.gz", gzip.compress(b"packed"))
    write("c/b/image.png", b"\x89PNG\r\n\x1a\n\0\0\0")
    write("c/b/paper.rtf", b"{\\rtf1\n")
    os.symlink("..", "c/b/loop")
    os.symlink("nowhere", "c/b/broken")
    os.mkfifo("c/b/pipe")
    for extension in ("npz", "jsonl", "csv", "mtx", "svm") * 2:
        run("vectorize", "c", "-o", f"c/b/out.{extension}")
    run("similarity", "c", "-o", "c/b/out.tsv")
    result = run("vectorize", "c", "--label-from", "folder")
    found = [json.loads(line) for line in result.out.splitlines()]
    assert [(row["id"], row["label"], *row["terms"]) for row in found] == [
        ("c/a b/new\nline.md", "a b", "word"),
        ("c/b/10", "b", "word"),
        ("c/b/2.txt", "b", "word"),
        ("c/b/caf\\xe9.txt", "b", "wide"),
        ("c/b/z.txt.gz", "b", "packed"),
    ]
    assert "2 hidden files, 2 binary files, 7 files of bowcli's own" in result.err
    assert "outside any label folder: c/README" in result.err


@pytest.mark.parametrize(
    "name, content, expected",
    [
        ("marked", codecs.BOM_UTF8 + b'{"text": "one"}', [["one"]]),
        ("wide", "中文".encode("utf-16"), [["中文"]]),
        ("records", '{"text": "one"}\n{"text": "two"}\n', [["one"], ["two"]]),
        ("labelled", "__label__a one\n__label__b two\n", [["one"], ["two"]]),
        ("paper", "{\\rtf1 one}", []),
        ("image", "GIF\0\1\2", []),
        ("rows.svm", "pos 1:2 5:0.5\n", []),
        ("rows.d", "# bowcli: what the output was made from\n", []),
        ("rows.mtx", "%%MatrixMarket matrix\n% bowcli\n", []),
    ],
)
def test_one_odd_file_among_ordinary_ones_is_noticed(name, content, expected):
    write("c/a.txt", "first"), write(f"c/{name}", content), write("c/z.txt", "last")
    assert terms("tokens", "c") == [["first"], *expected, ["last"]]


def test_a_table_of_bowclis_own_is_passed_over_even_if_all_files_are_stated_to_be_text():
    write("c/a.txt", "first")
    for command in ("tokens", "vectorize"):
        run(command, "c/a.txt", "-o", "c/out.csv")
        assert terms("tokens", "c", "--input-format", "text") == [["first"]]


def test_workers_are_sent_files_of_any_name_and_time():
    names = [f"c/{number:04}.txt" for number in range(4000)]
    names[3000] = os.fsdecode(b"c/3000\xe9.txt")
    for number, name in enumerate(names):
        write(name, f"w{number}")
    os.utime(names[500], (0, -(10**9)))
    os.utime(names[2000], (0, 15 * 10**9))  # over 63 bits of nanoseconds
    found = records("tokens", "c", "--jobs", "2")
    assert [row["terms"] for row in found] == [[f"w{number}"] for number in range(4000)]
    assert found[3000]["document"] == "c/3000\\xe9.txt"


@pytest.mark.parametrize("name", ["rows.jsonl", "README.md"])
@pytest.mark.parametrize("options", [[], ["--label-from", "file"]])
def test_no_output_replaces_a_file_of_an_input_folder_under_another_name(name, options):
    jsonl("c/rows.jsonl", ["one"]), write("c/README.md", "About these rows")
    os.link(f"c/{name}", "out.csv")
    assert "overwrite an input" in error("tokens", "c", *options, "-o", "out.csv", status=2)


def test_choosing_files():
    for name in ("c/a.txt", "c/b.md", "c/old/c.txt", "c/new/d.txt"):
        write(name, "word")
    chosen = records(
        "vectorize", "c", "--include", "*.txt", "--exclude", "old/", "--label-from", "file"
    )
    assert [(row["id"], row["label"]) for row in chosen] == [
        ("c/a.txt", "a.txt"),
        ("c/new/d.txt", "d.txt"),
    ]
    for options, listing in (([], "c/b.md\r\nc/a.txt\r\n"), (["-0"], "c/b.md\0c/a.txt\0")):
        found = records("vectorize", "--files-from", "-", *options, stdin=listing)
        assert [row["id"] for row in found] == ["c/b.md", "c/a.txt"]


def test_process_substitution_and_an_ascii_locale():
    write("é.txt", "café")
    script = (
        """bowcli similarity <(echo café; echo x) é.txt --query café --stop-words <(echo x) -q"""
    )
    out = shell(f"export LC_ALL=C PYTHONUTF8=0 PYTHONCOERCECLOCALE=0; {script}").out
    assert out.splitlines()[2] == "café\té.txt\t1.0"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"fine\ncaf\xe9", "a.txt:2: a byte is not valid utf-8.\nIf the whole file"),
        (
            "a.jsonl",
            b'{"text":"a"}\n{"text":"a","unused":"\xe9"}',
            "a.jsonl:2: a byte is not valid",
        ),
        ("a.csv", b'id,text\n1,"a\n\xe9"\n', "a.csv:3: a byte is not valid"),
        ("a.txt", "wide text".encode("utf-16-le"), "--encoding utf-16-le"),
        ("a.txt", "a\nb".encode("utf-16") + b"\x00\xd8a\x00", "a.txt:2: a byte is not valid"),
        ("a.jsonl", '{"text":"a"}\n{"text":"b"', "a.jsonl:2: malformed JSON"),
        ("a.jsonl", '{"text":"a"}{"text":"b"}\n', "a.jsonl:1: malformed JSON"),
        ("a.jsonl", '{"text":"a"}{"text":"b"}\n\n{"text":"c"}\n', "a.jsonl:1: malformed JSON"),
        ("a.jsonl", '\n{"text":"a"} {"text":"b"}', "a.jsonl:2: malformed JSON"),
        ("a.jsonl", '{"text":"a"}{"text":"b"}\n{"text":\n"c"}\n', "a.jsonl:1: malformed JSON"),
        ("a.jsonl", '{"text":"a"}\n[1]\n', "a.jsonl:2: a record must be a JSON object"),
        ("a.jsonl", '{"body":"a","n":1}', "no field 'text'; the fields are: body, n"),
        ("a.jsonl", '{"text":{"en":"a"}}', "Reach inside with --text-field"),
        ("a.jsonl", '{"text":"a","x":' + "[" * 100_000, "nested too deeply"),
        ("a.json", '[{"text":"a"},\n{"text":"b"}', "a.json:2: malformed JSON"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.csv", "Title\nid;body\n1;a\n", "the fields are: id, body"),
        ("a.csv", "id,body,type\n1,hi,image\n2,ho,text\n3,x,y\n", "the fields are: id, body, type"),
        ("a.csv", "id,text\n1,a,b\n", "a.csv:2: the row has 3 cells"),
        ("a.csv", 'id,text\n1,"a\n2,b\n', "a.csv:2: malformed CSV"),
        ("a.csv", "text,text\na,b\n", "2 columns are named 'text'"),
        ("a.parquet", b"PAR1 junk", "not a readable Parquet file"),
        *(
            (f"a.jsonl{e}", PACKERS[e](b'{"text":"a"}\n' * 99)[:-9], "truncated")
            for e in (".gz", ".bz2", ".xz")
        ),
        ("a.doc", b"{\\rtf1 %PDF-1.4\n", "this is an RTF file"),
        ("a.pptx", b"PK\x03\x04\x14\0", "an Office file"),
        ("a.jsonl", "\n\n", "a.jsonl: no documents"),
        ("a.jsonl", '{"id":"a","label":null,"terms":{"b":1}}\n', "-o -"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_gets_place_cause_and_cure(name, content, message):
    assert message in error("vectorize", write(name, content), "-o", "out.npz")
    assert os.listdir() == [name]


def test_missing_things():
    assert "nowhere: cannot read it" in error("vocab", "nowhere")
    write("c/.only", "a")
    assert "c: no documents, only 1 hidden file" in error("vocab", "c")
    assert "--label-field" in error("vocab", jsonl("a.jsonl", ["a"]), "--label-field", "class")


def test_skip_and_replace_go_on_and_say_what_they_did():
    path = write("a.jsonl", b'{"text":"a"}\n{"text":"b\xe9c"}\n{oops\n{"x":1}\n{"text":"d"}\n')
    result = run("tokens", path, "--on-error", "skip", "--no-header")
    assert result.out == "a.jsonl:1\ta\na.jsonl:5\td\n"
    assert "3 bad documents skipped: a.jsonl:2" in result.err
    result = run(
        "tokens", write("a.csv", b"text\nb\xe9c\n"), "--on-error", "replace", "--no-header"
    )
    assert result.out == "a.csv:2\tb c\n"
    assert "undecodable bytes replaced: a.csv:2" in result.err
    assert terms("tokens", "a.csv", "--encoding", "latin-1") == [["béc"]]


@pytest.mark.parametrize("size", [2000, 3_000_000])
@pytest.mark.parametrize("format", WRITERS)
def test_the_limit_on_a_document(format, size):
    rows = [
        {"id": str(n), "label": "x", "text": text} for n, text in enumerate(["a", "b " * size, "c"])
    ]
    arguments = "tokens", write(f"in.{format}", WRITERS[format](rows)), "--max-document-size", "1K"
    assert "--max-document-size" in error(*arguments)
    assert terms(*arguments, "--on-error", "skip") == [["a"], ["c"]]


def test_repeated_ids_are_reported():
    rows = [{"id": id, "text": "a"} for id in ("x", "y", "x", "x")]
    assert "2 repeated ids: x" in run("vocab", jsonl("a.jsonl", rows)).err


def test_a_users_file_that_resembles_an_output_is_read():
    write("c/a.csv", "document,terms,text\nc1,net 30,pay\n")
    write("c/b.jsonl", '{"id":"1","label":"x","terms":{"a":1},"text":"real"}\n')
    run("tokens", "c", "-o", "c/out.jsonl")
    assert terms("tokens", "c") == [["pay"], ["real"]]


@pytest.mark.parametrize(
    ("name", "content", "field"),
    [
        ("a.jsonl", '{"document":"great food","label":"pos"}\n', "document"),
        ("a.jsonl", '{"document":"great food","label":"pos","score":1}\n', "document"),
        ("a.jsonl", '{"id":"1","label":"great food","terms":{"a":1}}\n', "label"),
        ("a.jsonl", json.dumps({"document": "", "terms": ["a"] * 9000, "t": "great food"}), "t"),
        ("a.csv", "measure,value\n1,great food\n", "Value"),
        ("a.csv", "(id),text\n1,great food\n", "text"),
        ("a.txt", "measure,value\ngreat food\n", None),
        ("a.txt", "(id)\ngreat food\n", None),
        ("a.md", "# bowcli: great food\n", None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_file_with_text_is_never_taken_for_bowclis_own(name, content, field):
    write(f"c/{name}", content.replace(": ", ":").replace(", ", ","))
    options = ["--text-field", field] if field else []
    assert terms("tokens", "c", *options)[0][-2:] == ["great", "food"]
    assert "overwrite an input" in error(
        "tokens", "c", *options, "-o", f"c/{name}", "--format", "csv", status=2
    )


def test_outputs_with_a_very_long_first_row_are_still_bowclis_own():
    write("c/a.txt", " ".join(f"text word{number}" for number in range(99_000)))
    for command, output in (("tokens", "a.jsonl"), ("tfidf", "b.jsonl"), ("tfidf", "c.csv")) * 2:
        run(command, "c", "-o", f"c/{output}")
    assert "3 files of bowcli's own" in run("vocab", "c").err


def test_a_text_field_that_nothing_has_is_reported():
    table = "title,body\na,b\n"
    assert "--input-format" in error("tokens", "--text-field", "body", stdin=table)
    result = run("tokens", write("a.csv", table), "--text-field", "title", "--text-field", "bdy")
    assert "no record has: bdy" in result.err
    assert "give --input-format csv" in run("tokens", stdin="id,text\n1,a\n").err


def test_json_lines_saved_as_json_can_skip_a_bad_first_line():
    path = write("a.json", '{"text":"a\n{"text":"b"}\n')
    assert terms("tokens", path, "--on-error", "skip") == [["b"]]


def test_json_may_nest_500_levels():
    deep = '{"text":"a","x":' + "[" * 500 + "]" * 500 + "}"
    assert (
        terms("tokens", write("a.jsonl", deep))
        == terms("tokens", write("a.json", f"[{deep}]"))
        == [["a"]]
    )


def test_any_name_can_be_a_field():
    name = 'say "é"\\'
    assert terms("tokens", jsonl("a.jsonl", [{name: "a"}]), "--text-field", name) == [["a"]]


@pytest.mark.parametrize("packing", [".gz", ".bz2", ".xz", ".zst"])
def test_every_byte_of_joined_compressed_streams_is_read_or_an_error(packing):
    one, two, three = (PACKERS[packing](word + b"\n") for word in (b"a", b"b", b"c"))
    padding = b"" if packing == ".zst" else b"\0" * 4  # zstd allows none
    joined = one + padding + two + three + padding
    assert terms("tokens", stdin=joined) == [["a"], ["b"], ["c"]]
    for damaged in (b"?" + two[1:], two[:8] + b"???" + two[11:-5], b"plain text\n"):
        assert "truncated or damaged" in error("vocab", stdin=one + damaged + three)
    assert "truncated or damaged" in error("vocab", stdin=one + b"plain text\n")


def test_joined_matrices_are_not_taken_for_the_last_one():
    joined = b"".join(run("vectorize", "-o", "-", stdin=text).stdout for text in "ab")
    assert "as if files were joined" in error("tfidf", stdin=joined)


@pytest.mark.parametrize("change", ["mv new.jsonl old.jsonl", "cat new.jsonl > old.jsonl"])
@pytest.mark.parametrize("format, rows", [("jsonl", 40_000), ("text", 40_000), ("text", 4)])
def test_an_input_that_changes_during_the_run(change, format, rows):
    jsonl("old.jsonl", ["old"] * rows), jsonl("new.jsonl", ["new"] * rows)
    os.utime("old.jsonl", (0, 0))
    os.mkfifo("later")  # it is opened after the first file was found, and before that is counted
    options = "--input-format text" if format == "text" else ""
    script = f"(exec 3> later; {change}; echo a >&3) & bowcli vocab old.jsonl later {options}"
    assert "old.jsonl: changed while read" in shell(script, status=1).err


def test_a_small_file_that_has_grown_is_refused_before_it_is_read():
    write("a.txt", "one"), os.mkfifo("later")
    grow = "(exec 3> later; truncate -s 10G a.txt; echo a >&3) &"
    script = f"{grow} ulimit -v 8000000; bowcli vocab a.txt later --jobs 1"
    assert "a.txt: changed while read" in shell(script, status=1).err


@pytest.mark.parametrize("before", range(65_533, 65_537))
def test_a_character_is_checked_whole_wherever_it_lies(before):
    start = b"a" + b" " * (before - 1)
    assert terms("tokens", "--split", "line", stdin=start + "😀".encode()) == [["a", "😀"]]
    assert "not valid utf-8" in error("tokens", "--split", "line", stdin=start + "😀".encode()[:3])


NO_HELP = """
from bowcli.corpus import stamping
stamping._stamps = lambda paths, stamps=stamping._stamps: stamps(paths)  # which cannot be sent
"""


NO_THREAD = """
from concurrent.futures import InterpreterPoolExecutor
def refuse(*_):
    raise RuntimeError("can't start new thread")
InterpreterPoolExecutor.submit = refuse
"""


@pytest.mark.parametrize("prelude", ["", NO_HELP, NO_THREAD])
def test_a_folder_of_so_many_files_that_several_cores_find_them(prelude):
    texts = {f"c/{n % 7}/{n:05}.txt": f"w{n} " * (n % 5 + 1) for n in range(13_001)}
    for name, text in texts.items():
        write(name, text)
    options = "--stop-words", write("c/0/stop.txt", "unused"), "--jobs", "3"
    rows = records("tokens", "c", *options, command=after(prelude))
    expected = [(name, texts[name].split()) for name in sorted(texts)]
    assert [(row["document"], row["terms"]) for row in rows] == expected
    arguments = "vocab", "c", "--format", "json", "-o", "c/0/00007.txt", "--jobs", "3"
    assert "overwrite an input" in error(*arguments, command=after(prelude), status=2)


def test_another_interpreter_can_run_the_walks_helper():
    """If it could not, results would stay right, and so no other test would notice."""
    status = os.stat(write("a.txt", "word"))
    with InterpreterPoolExecutor(1) as pool:
        stamps = pool.submit(stamping._stamps, ["a.txt"]).result()
    assert stamps == ([4], [status.st_mtime_ns], [status.st_ino])


NO_INODES = """
import os
def without_inode(stat):
    def call(*arguments, **options):
        fields, named = stat(*arguments, **options).__reduce__()[1]
        return os.stat_result((fields[0], 0, *fields[2:]), named)
    return call
os.stat, os.fstat = without_inode(os.stat), without_inode(os.fstat)
"""


def test_a_file_system_without_inode_numbers():
    for name in ("c/a/1.txt", "c/a/2.txt", "c/b/1.txt"):
        write(name, "word")
    os.symlink("..", "c/b/loop")
    for _ in range(2):
        run("vectorize", "c", "-o", "c/out.jsonl", command=after(NO_INODES))
        assert len(Path("c/out.jsonl").read_text().splitlines()) == 3
    arguments = "vocab", "c", "--format", "json", "-o", "c/b/1.txt"
    assert "overwrite an input" in error(*arguments, command=after(NO_INODES), status=2)


@pytest.mark.parametrize("separator", [",", "\t"])
def test_a_header_cell_can_span_lines(separator):
    for header in (("text", "Rating\n(1-5)"), ('a\n"b"\nc', "text")):
        content = table([dict.fromkeys(header, "4") | {"text": "fine"}], separator, header)
        path = write("in.csv" if separator == "," else "in.tsv", content)
        assert terms("tokens", path) == [["fine"]]
    assert terms("tokens", write("title.csv", '"An open quote\ntext,n\n"a, b",1\n')) == [["a", "b"]]


@pytest.mark.parametrize("content", ["id,text\n1,a\n,\n2,b\n,\n", "text\na\n\nb\n\n"])
def test_a_blank_row_between_others_is_counted_and_named(content):
    result = run("tokens", write("in.csv", content), "--no-header")
    assert len(result.out.splitlines()) == 2
    assert "1 blank row passed over: in.csv:3\n" in result.err


def test_a_frame_gives_the_same_ids_and_labels_in_every_format():
    frame = pd.DataFrame({"id": [7.0, 1.5, -20.0], "label": [1.0, None, 0.25], "text": "1.0"})
    frame.to_csv("in.csv", index=False, na_rep="NaN")
    frame.to_json("in.jsonl", orient="records", lines=True)
    frame.to_parquet("in.parquet")
    for format in ("csv", "jsonl", "parquet"):
        assert [tuple(row.values()) for row in records("vectorize", f"in.{format}")] == [
            (id, label, {"1.0": 1}) for id, label in (("7", "1"), ("1.5", None), ("-20", "0.25"))
        ]


def parquet(columns, **options):
    pq.write_table(pa.table(columns), "in.parquet", **options)
    return "in.parquet"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_bytes_anywhere_in_parquet_are_text(encoding):
    word = "café".encode(encoding)
    path = parquet({"a": [word], "b": [[word]], "c": [{"d": word}], "picture": [b"\x81\0"]})
    options = path, "--encoding", encoding, *(f"--text-field={name}" for name in ("a", "b", "c.d"))
    assert terms("tokens", *options) == [["café"] * 3]
    record = json.loads(run("similarity", *options, "--unique").stdout)
    assert record == {"a": "café", "b": ["café"], "c": {"d": "café"}, "picture": "gQA="}
    assert "in.parquet:1: a byte is not valid" in error("tokens", parquet({"text": [[b"a\n\xe9"]]}))


def test_damaged_and_joined_parquet():
    path = Path(parquet({"text": ["hello"]}, compression="none", write_page_checksum=True))
    assert "several Parquet files" in error("tokens", stdin=path.read_bytes() * 2)
    path.write_bytes(path.read_bytes().replace(b"hello", b"jello", 1))
    assert "checksum" in error("tokens", path)


def test_nanoseconds_in_parquet_need_no_pandas():
    times = pa.array([1, 10**9], pa.timestamp("ns", "UTC"))
    nested = pa.ListArray.from_arrays([0, 1, 2], pa.StructArray.from_arrays([times], ["at"]))
    path, bare = parquet({"text": ["a", "b"], "id": times, "log": nested}), after(NO_PANDAS)
    expected = ["1970-01-01 00:00:00.000000001+00:00", "1970-01-01 00:00:01+00:00"]
    assert [row["document"] for row in records("tokens", path, command=bare)] == expected
    kept = run("similarity", path, "--unique", command=bare).out.splitlines()
    assert [json.loads(line)["log"] for line in kept] == [[{"at": time}] for time in expected]


NO_PANDAS = """
import sys
class Finder:
    def find_spec(name, *_):
        if name == "pandas":
            raise ImportError
sys.meta_path.insert(0, Finder)
"""


@pytest.mark.parametrize("split", ["line", "paragraph"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r \n"])
def test_a_file_that_workers_read_in_windows_gives_what_a_pipe_gives(split, end):
    rng = random.Random(0)
    lines = [
        rng.choice(["", "", " ", f"line {n} " + "x" * rng.randrange(90)]) for n in range(99_000)
    ]
    content = end.join([*lines, *[""] * 200_000, "last", *[""] * 200_000])
    content = content.encode("utf-8-sig" if end == "\r\n" else "utf-8")
    options = "tokens", "--split", split, "--memory", "100M"
    from_file = run(*options, write("in.txt", content)).out
    assert from_file.replace("in.txt", "(standard input)") == run(*options, stdin=content).out
    assert f"in.txt:{299_000 * len(end.splitlines()) + 1}\tlast" in from_file


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize("other", ["x", "a long remark, " * 40])
@pytest.mark.parametrize("last", ["", "hy\xad\nphen"])
def test_a_column_of_any_place_and_width_has_the_words_of_its_cells(place, other, last):
    rng, pieces = random.Random(place), ["Tea", " ", "é", '"', 'צה"ל', ",", "\n", ":)", "中", "C++"]
    texts = ["z" + "".join(rng.choices(pieces, k=rng.randrange(6))) for _ in range(300)] + [last]
    rows = [["id", "other"], *([f"d{number}", other] for number in range(len(texts)))]
    for row, text in zip(rows, ["text", *texts], strict=True):
        row.insert(place, text)
    with open("in.csv", "w", newline="") as file:
        csv.writer(file).writerows(rows)
    assert records("tokens", "in.csv") == records("tokens", jsonl("in.jsonl", texts))


@pytest.mark.parametrize("seed", range(3))
def test_a_table_of_many_blocks_reads_as_pythons_csv_wrote_it(seed):
    rng, pieces = random.Random(seed), ["a", "é", '"', '""', ",", "\n", "b c", "\\", "\t", "1.0"]
    rows = [
        [f"r{n}", "".join(rng.choices(pieces, k=rng.randrange(30))), "x"] for n in range(70_000)
    ]
    with open("in.csv", "w", newline="") as file:
        quoting = csv.QUOTE_ALL if seed else csv.QUOTE_MINIMAL
        writer = csv.writer(file, quoting=quoting, lineterminator="\r\n" if seed == 2 else "\n")
        writer.writerows([["name", "text", "label"], *rows])
        file.write(',,\nlast,5" disk,y\n')
    with pytest.warns(match="1 blank row"):
        found = list(bowcli.read("in.csv"))
    assert [own.text for own in found] == [*(row[1] for row in rows), '5" disk']
    assert found[-1].id == f"in.csv:{3 + sum(1 + row[1].count(chr(10)) for row in rows)}"


@pytest.mark.parametrize(
    ("oddity", "end", "encoding"),
    [
        ("x,plain,y", "\n", "utf-8"),
        ("x,plain,y", "\r\n", "utf-8-sig"),
        ('x,5" disk,y', "\n", "utf-8"),
        ('x,"he said \\"a,\nb\\", then",y', "\r\n", "utf-8"),
        ("x,old line end,y\rx,next,y", "\n", "utf-8"),
        ('x,"' + "long\n" * 400_000 + '",y', "\n", "utf-8"),
        (",,\n" * 400_000 + "x,too,many,cells", "\n", "utf-8"),
    ],
    ids=["plain", "excel", "stray quote", "spark", "bare return", "long cell", "blank rows"],
)
@pytest.mark.parametrize("at", [25_000, 35_000, 50_000], ids=["first task", "between", "last task"])
def test_a_table_that_workers_read_in_windows_gives_what_a_pipe_gives(oddity, end, encoding, at):
    rng, pieces = random.Random(0), ["word ", "é", '""', ",", "\n", "some more words "]
    cells = ("".join(rng.choices(pieces, k=rng.randrange(40))) for _ in range(60_000))
    rows = [f'r{n},"{n} {cell}",x' if n % 50 else ",," for n, cell in enumerate(cells)]
    lines = ["A title", "name,text,label", *rows[:at], oddity, *rows[at:], ",,", ""]
    content = end.join(lines).encode(encoding)
    options = "tokens", "--input-format", "csv", "--on-error", "skip", "--jobs", 2
    results = run(*options, write("in.csv", content)), run(*options, stdin=content)
    from_file, piped = ((own.out + own.err).rpartition("time")[0] for own in results)
    assert from_file.replace("in.csv", "(standard input)") == piped
    assert "\t59999" in from_file


SMALL_TASKS = """
from bowcli.runtime import budget, executors
executors.Executor.smallest_task = budget.LARGEST_TASK = 9000
budget.LARGEST_BATCH = 4096
"""


def oddly_quoted(rng, separator):
    is_csv = separator == ","
    inside = ["word", " ", '""', "é", *([",", "\n", "\r\n"] if is_csv else [])]
    quoted = "".join(rng.choices(inside, k=rng.randrange(12)))
    cells = [f'"{quoted}"', f'"{quoted}"', "plain", '5" disk', 'say ""', 'a "b"', '""', '"a\\"b"']
    return rng.choice([*cells, f' "{quoted}"' if is_csv else '"unclosed'])


@pytest.mark.parametrize("name, separator", [("in.csv", ","), ("in.tsv", "\t")])
def test_a_table_with_odd_quotes_is_cut_only_between_rows(name, separator):
    rng = random.Random(1)
    cells = ([f"w{n}", oddly_quoted(rng, separator)] for n in range(90_000))
    rows = [separator.join(row) + rng.choice(["\n", "\r\n", "\r", "\n\n"]) for row in cells]
    content = f"label{separator}text\n{''.join(rows)}".encode()
    options = "vectorize", "--input-format", name[3:], "--jobs", 2
    from_file = run(*options, write(name, content), command=after(SMALL_TASKS))
    assert from_file.out.replace(name, "(standard input)") == run(*options, stdin=content).out
    assert "w89999" in from_file.out


@pytest.mark.parametrize("last_row", [b"caf\xe9,x\n", b'"a"b,x\n'])
def test_the_first_fault_of_a_table_in_windows_is_the_one_named(last_row):
    row = b"word " * 40 + b",x\n"
    content = b"text,label\n" + row * 15_000 + b"too,many,cells\n" + row * 10_000 + last_row
    message = error("vocab", write("in.csv", content), "--jobs", 2)
    assert "in.csv:15002: the row has 3 cells" in message


def test_blank_rows_before_skipped_rows_are_counted_in_every_window():
    rows = (b",\n" + b"word " * 40 + b"caf\xe9,x\n") * 20_000
    path = write("in.csv", b"text,label\n" + rows + b"last,x\n")
    assert "20,000 blank rows" in run("vocab", path, "--on-error", "skip", "--jobs", 2).err


@pytest.mark.parametrize("bad", [b"\xff", b"\xe9", b'\xc3""\xa9'])
def test_a_bad_byte_among_regular_rows_is_named(bad):
    write("in.csv", b'id,text\n1,"green tea"\n2,"caf%b noir"\n3,milk\n' % bad)
    assert "in.csv:3: a byte is not valid" in error("vocab", "in.csv")


def test_a_record_keeps_its_bad_bytes_after_a_byte_order_mark():
    content = codecs.BOM_UTF8 + b'{"text": "caf\xe9 noir"}\n{"text": "green tea"}\n'
    options = "--unique", "--threshold", 0.9, "--on-error", "replace"
    assert run("similarity", write("in.jsonl", content), *options).stdout == content
