import pytest
from support import error, run, terms, tokens, vocabulary, write


def test_a_flag_beats_the_file_and_a_section_serves_its_command():
    config = (
        "-c",
        write(
            "c.yaml",
            "min-df: 2\nno_lowercase: true\nvectorize: {binary: yes}\nhash:\n  features: 4\n",
        ),
    )
    text = "A A b\nA c\n"
    assert terms("vectorize", *config, stdin=text) == [{"A": 1}, {"A": 1}]
    assert terms("vectorize", *config, "--min-df", 1, "--no-binary", "--lowercase", stdin=text)[
        0
    ] == {"a": 2, "b": 1}
    assert {int(column) for row in terms("hash", *config, stdin=text) for column in row} <= {
        0,
        1,
        2,
        3,
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_no_on_and_null_are_words(encoding):
    source = "stop_words: [no, on, off, null, é]\r\nlanguage: no\r\nstem:\r\n"
    found = vocabulary("-c", write("c.yaml", source.encode(encoding)), stdin="no on off null é yes")
    assert found["terms"] == ["yes"]
    assert found["analysis"]["language"] == "norwegian"


def test_paths_are_relative_to_the_file():
    write("conf/stop.txt", "cat\n")
    write("conf/phrases.txt", "big dog\n")
    config = write(
        "conf/c.yaml",
        "stop_words: [english, stop.txt, cow]\nphrases: phrases.txt\nngrams: [1, 1]\n",
    )
    assert tokens("the cat cow big dog", "-c", config) == ["big dog"]


def test_no_file_is_read_unless_it_is_named():
    write("bowcli.yaml", "nonsense")
    assert run("tokens", stdin="a").out.endswith("\ta\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("ngrams: 2\nmin_dff: 2", "c.yaml:2: unknown key 'min_dff'. Did you mean 'min_df'?"),
        ("tfidf: {schema: bm25}", "Did you mean 'scheme'?"),
        ("scheme: bm25", "tfidf: {scheme: ...}"),
        ("min_df: 1.0", "c.yaml:1: min_df: 1.0 is ambiguous"),
        ("min_df: 2\nmin-df: 3", "given twice"),
        ("max_features: 1__000", "'1__000' is not a whole number"),
        ("min_df: [1, 2]", "takes one value"),
        ("strip_html: maybe", "true or false"),
        ("- a", "expected options"),
        ("a: [", "not valid YAML"),
        ("a: \x01", "not valid YAML"),
        (b"a: \xe9", "c.yaml:1: not UTF-8"),
        ("a: " + "[" * 5000, "10 levels"),
        ("a: &a x\nb: [" + "*a," * 200 + "]", "100 aliases"),
        ("#" * 2_000_000, "limit of 1M"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_wrong_configuration(content, message):
    assert message in error("vocab", "-c", write("c.yaml", content), stdin="a", status=2)


def test_a_flag_beats_an_option_in_the_file_that_excludes_it():
    config = write("c.yaml", "show: {keywords: 3}\nsimilarity: {metric: cosine, groups: true}\n")
    assert run("show", "-c", config, "--term", "a", stdin="a\n").out.startswith("term\t")
    options = "--weight", "bm25", "--query", "a"
    assert "dot over bm25" in run("similarity", "-c", config, *options, stdin="a\n").err
