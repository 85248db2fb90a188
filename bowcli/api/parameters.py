"""Signatures that editors can read. Generated from `settings/` by `make reference`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Literal, TypedDict

from numpy.typing import DTypeLike

from bowcli.settings.shared import Tokenizer

Path = str | PathLike[str]


@dataclass(kw_only=True, eq=False, repr=False)
class VectorizerParameters:
    weight: Literal["tfidf", "count", "binary"] = "tfidf"
    """What the values are: tfidf, count or binary."""
    features: int | None = None
    """Hash the terms into this many columns."""
    ngrams: int | str | tuple[int, int] = (1, 1)
    """Term lengths: 2 is bigrams alone, 1-2 is words and bigrams. Default: 1."""
    analyzer: Literal["word", "char", "char-wb"] = "word"
    """Make n-grams of words, characters, or characters within words."""
    lowercase: bool = True
    """If False: keep letter case."""
    strip_accents: bool = False
    """Read résumé as resume."""
    strip_html: bool = False
    """Remove tags and scripts, and decode entities."""
    strip_urls: bool = False
    """Remove web and mail addresses."""
    stem: str | None = None
    """Reduce words to their Snowball stems."""
    language: str | None = None
    """A language's own casing, elision or letters: ar, ca, fa, fr, it, ro or tr."""
    min_length: int = 1
    """Drop words of fewer characters."""
    numbers: bool = True
    """If False: drop words that are only a number."""
    break_at_punctuation: bool = False
    """Let no n-gram cross punctuation or a dropped word."""
    token_pattern: str | None = None
    """Words are this pattern's matches, or its one group."""
    compat: str | None = None
    """Use scikit-learn's word rule and defaults."""
    strip_punctuation: bool = False
    """For character n-grams: read I.B.M. as IBM, and Coca-Cola as Coca Cola."""
    keep_whole: str | Iterable[str] = ()
    """Keep covid-19 (hyphens), or #rain and @ada (tags), as one word."""
    word_rules: str | list[str] = "all"
    """Refinements of the word rule: all, none, or a list such as all,-emoticons. Default:
    all."""
    stop_words: Path | Iterable[Path] | None = ()
    """Drop the words of a language's list (which keeps negations), a file, nltk or sklearn."""
    phrases: Path | Iterable[Path] | None = ()
    """Make one term of each phrase in this list."""
    vocab: Path | Iterable[str] | Mapping[str, int] | None = None
    """Take columns, idf and analysis from a vocabulary or matrix, or columns from a list."""
    min_df: int | float | str | None = None
    """Drop terms in fewer documents: 5, 5% or 0.05. Default: 1."""
    max_df: int | float | str | None = None
    """Drop terms in more documents. Default: 100%."""
    max_features: int | None = None
    """Keep the terms with the highest counts."""
    scheme: str | None = None
    """sublinear, sklearn, textbook, bm25, or SMART letters such as ltc. Default: sublinear."""
    norm: Literal["l1", "l2", "none"] | None = None
    """Scale each row to length 1. Default: the scheme's."""
    k1: float | None = None
    """For bm25: how slowly repeats stop counting. Default: 1.5."""
    b: float | None = None
    """For bm25: how much length counts. Default: 0.75."""
    binary: bool = False
    """Give 1 for a term that is present, whatever its count."""
    signed: bool | None = None
    """Give half of all terms a minus sign, so that collisions cancel."""
    dtype: DTypeLike | None = None
    """Type of a matrix's values: int32, int64, float32 or float64. Default: int32 counts,
    float32 weights."""
    config: Path | None = None
    """Read options from this YAML file."""
    jobs: int | None = None
    """Cores to use. Default: all it may use."""
    memory: int | str | None = None
    """Memory for counting, over all processes. Default: what is available."""
    scheduler: str | None = None
    """Work on the Dask cluster at this address."""
    tokenizer: Tokenizer | None = None
    """A function from folded text to its words, in place of the word rule."""


class ReadOptions(TypedDict, total=False):
    input_format: str | None
    """Read every input as one of text, lines, jsonl, json, csv, tsv, parquet, spreadsheet,
    fasttext, pdf, docx, html, eml, mbox, subtitles. Default: by extension."""
    text_field: str | Iterable[str]
    """Field or column with the text; a.b reaches inside."""
    id_field: str
    """Field with the document's id."""
    label_field: str
    """Field with its label."""
    label_from: str | None
    """Label by the first folder below the input, by file name, or by the input itself."""
    label_pattern: str | None
    """Label by this pattern's group, or match, in the id."""
    labels: Path | None
    """Label by this table of id and label."""
    columns: str | Iterable[str]
    """Name the columns of a table that has no header."""
    records: str | None
    """The list in a JSON object that holds the records."""
    sheet: str | None
    """A workbook's sheet, by name or number. Default: the first."""
    split: str | None
    """What makes one document of a text file, page or PDF. Default: file; line for a pipe."""
    include: str | Iterable[str]
    """In folders, read only these (gitignore style)."""
    exclude: str | Iterable[str]
    """In folders, pass over these."""
    files_from: Path | Iterable[Path]
    """Take more inputs from this list, one a line, or -."""
    null: bool
    """Names in that list end with a zero byte."""
    encoding: str
    """Encoding of text without a byte-order mark."""
    on_error: str
    """On a bad document: stop, drop it, or replace its undecodable bytes."""
    max_document_size: int | str
    """Refuse larger documents. Default: 256M."""


VECTORIZER_HELP = """
    weight: What the values are: tfidf, count or binary.
    features: Hash the terms into this many columns.
    ngrams: Term lengths: 2 is bigrams alone, 1-2 is words and bigrams. Default: 1.
    analyzer: Make n-grams of words, characters, or characters within words.
    lowercase: If False: keep letter case.
    strip_accents: Read résumé as resume.
    strip_html: Remove tags and scripts, and decode entities.
    strip_urls: Remove web and mail addresses.
    stem: Reduce words to their Snowball stems.
    language: A language's own casing, elision or letters: ar, ca, fa, fr, it, ro or tr.
    min_length: Drop words of fewer characters.
    numbers: If False: drop words that are only a number.
    break_at_punctuation: Let no n-gram cross punctuation or a dropped word.
    token_pattern: Words are this pattern's matches, or its one group.
    compat: Use scikit-learn's word rule and defaults.
    strip_punctuation: For character n-grams: read I.B.M. as IBM, and Coca-Cola as Coca Cola.
    keep_whole: Keep covid-19 (hyphens), or #rain and @ada (tags), as one word.
    word_rules: Refinements of the word rule: all, none, or a list such as all,-emoticons.
        Default: all.
    stop_words: Drop the words of a language's list (which keeps negations), a file, nltk or
        sklearn.
    phrases: Make one term of each phrase in this list.
    vocab: Take columns, idf and analysis from a vocabulary or matrix, or columns from a list.
    min_df: Drop terms in fewer documents: 5, 5% or 0.05. Default: 1.
    max_df: Drop terms in more documents. Default: 100%.
    max_features: Keep the terms with the highest counts.
    scheme: sublinear, sklearn, textbook, bm25, or SMART letters such as ltc. Default:
        sublinear.
    norm: Scale each row to length 1. Default: the scheme's.
    k1: For bm25: how slowly repeats stop counting. Default: 1.5.
    b: For bm25: how much length counts. Default: 0.75.
    binary: Give 1 for a term that is present, whatever its count.
    signed: Give half of all terms a minus sign, so that collisions cancel.
    dtype: Type of a matrix's values: int32, int64, float32 or float64. Default: int32 counts,
        float32 weights.
    config: Read options from this YAML file.
    jobs: Cores to use. Default: all it may use.
    memory: Memory for counting, over all processes. Default: what is available.
    scheduler: Work on the Dask cluster at this address.
    tokenizer: A function from folded text to its words, in place of the word rule.
"""
READ_HELP = """
    input_format: Read every input as one of text, lines, jsonl, json, csv, tsv, parquet,
        spreadsheet, fasttext, pdf, docx, html, eml, mbox, subtitles. Default: by extension.
    text_field: Field or column with the text; a.b reaches inside.
    id_field: Field with the document's id.
    label_field: Field with its label.
    label_from: Label by the first folder below the input, by file name, or by the input itself.
    label_pattern: Label by this pattern's group, or match, in the id.
    labels: Label by this table of id and label.
    columns: Name the columns of a table that has no header.
    records: The list in a JSON object that holds the records.
    sheet: A workbook's sheet, by name or number. Default: the first.
    split: What makes one document of a text file, page or PDF. Default: file; line for a pipe.
    include: In folders, read only these (gitignore style).
    exclude: In folders, pass over these.
    files_from: Take more inputs from this list, one a line, or -.
    null: Names in that list end with a zero byte.
    encoding: Encoding of text without a byte-order mark.
    on_error: On a bad document: stop, drop it, or replace its undecodable bytes.
    max_document_size: Refuse larger documents. Default: 256M.
"""
