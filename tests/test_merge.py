import shutil

import pytest
from support import error, jsonl, run, write, zipf_texts

TEXTS = zipf_texts(0, 900, words=3000)
CUTS = (0, 300), (300, 301), (301, 900)


def shards(command, extension="npz"):
    for start, stop in CUTS:
        run(
            *command.split(),
            jsonl("shard.jsonl", TEXTS[start:stop], start),
            "-o",
            f"{start}.{extension}",
        )
    return [f"{start}.{extension}" for start, _ in CUTS]


@pytest.mark.parametrize(
    ("command", "pruning"),
    [
        ("vectorize --ngrams 1-2", ""),
        ("vectorize --binary", "--min-df 2 --max-df 10% --max-features 200"),
        ("vocab", "--min-df 3"),
        ("hash --features 512 --signed", ""),
        ("vectorize --vocab given.json", ""),
        ("vectorize --vocab list.txt", ""),
    ],
)
def test_merging_equals_one_run(command, pruning):
    run("vocab", jsonl("other.jsonl", TEXTS[:50]), "-o", "given.json")
    write("list.txt", "\n".join(dict.fromkeys(" ".join(TEXTS[:9]).split())))
    parts = shards(command, "json" if command == "vocab" else "npz")
    expected = run(*command.split(), jsonl("all.jsonl", TEXTS), *pruning.split(), "-o", "-").stdout
    assert run("merge", *parts, *pruning.split(), "-o", "-").stdout == expected


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ("vectorize --ngrams 2", "--ngrams 2"),
        ("vectorize --min-df 2", "was pruned"),
        ("vectorize --binary", "Merge one kind"),
        ("vocab --format json", "Merge one kind"),
        ("hash", "different columns"),
        ("vectorize --vocab list.txt", "different columns"),
        ("tokens --format tsv", "neither a vocabulary nor a matrix"),
    ],
)
def test_parts_that_do_not_belong_together(other, message):
    write("list.txt", "a\n")
    run("vectorize", jsonl("a.jsonl", TEXTS[:50]), "-o", "a.npz")
    write("other", run(*other.split(), jsonl("b.jsonl", TEXTS[50:99], 50), "-o", "-").stdout)
    assert message in error("merge", "a.npz", "other", "-o", "out.npz")


@pytest.mark.parametrize("part", ["a.npz", "a.vocab.json"])
def test_the_same_part_twice(part):
    run("vectorize", "-o", "a.npz", stdin="a b\n")
    shutil.copy(part, "copy")
    assert "the same part" in error("merge", part, "copy")
