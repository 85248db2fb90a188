"""The options that commands share."""

from collections.abc import Callable, Iterable
from typing import Annotated, Literal

from msgspec.structs import force_setattr

from bowcli.settings import languages, values
from bowcli.settings.options import Group, Option
from bowcli.settings.values import one_of, path, text, whole_number
from bowcli.settings.word_rules import ALL_RULES, parse_rules

INPUT_FORMATS = (
    *("text", "lines", "jsonl", "json", "csv", "tsv", "parquet", "spreadsheet", "fasttext"),
    *("pdf", "docx", "html", "eml", "mbox", "subtitles"),
)
OUTPUT_FORMATS = ("npz", "jsonl", "json", "tsv", "csv", "mtx", "svm", "table")
LEAST_MEMORY = 100 << 20


def choice(help: str, *choices: str, default_text: str = "") -> Option:
    return Option(help, one_of(*choices), "|".join(choices), default_text=default_text)


class Input(Group, frozen=True):
    input_format: Annotated[
        str | None,
        Option(
            f"Read every input as one of {', '.join(INPUT_FORMATS)}.",
            one_of(*INPUT_FORMATS),
            "FORMAT",
            default_text="by extension",
        ),
    ] = None
    text_field: Annotated[
        tuple[str, ...],
        Option("Field or column with the text; a.b reaches inside.", text, "NAME", repeatable=True),
    ] = ("text",)
    id_field: Annotated[str, Option("Field with the document's id.", text, "NAME")] = "id"
    label_field: Annotated[str, Option("Field with its label.", text, "NAME")] = "label"
    label_from: Annotated[
        str | None,
        choice(
            "Label by the first folder below the input, by file name, or by the input itself.",
            *("folder", "file", "input"),
        ),
    ] = None
    label_pattern: Annotated[
        str | None, Option("Label by this pattern's group, or match, in the id.", text, "REGEX")
    ] = None
    labels: Annotated[
        str | None, Option("Label by this table of id and label.", path, "FILE", is_path=True)
    ] = None
    columns: Annotated[
        tuple[str, ...],
        Option("Name the columns of a table that has no header.", text, "A,B,...", repeatable=True),
    ] = ()
    records: Annotated[
        str | None, Option("The list in a JSON object that holds the records.", text, "NAME")
    ] = None
    sheet: Annotated[
        str | None,
        Option("A workbook's sheet, by name or number.", text, "NAME", default_text="the first"),
    ] = None
    split: Annotated[
        str | None,
        choice(
            "What makes one document of a text file, page or PDF.",
            *("file", "paragraph", "line"),
            default_text="file; line for a pipe",
        ),
    ] = None
    include: Annotated[
        tuple[str, ...],
        Option("In folders, read only these (gitignore style).", str, "GLOB", repeatable=True),
    ] = ()
    exclude: Annotated[
        tuple[str, ...], Option("In folders, pass over these.", str, "GLOB", repeatable=True)
    ] = ()
    files_from: Annotated[
        tuple[str, ...],
        Option(
            "Take more inputs from this list, one a line, or -.",
            path,
            "FILE",
            repeatable=True,
            is_path=True,
        ),
    ] = ()
    null: Annotated[bool, Option("Names in that list end with a zero byte.", short="-0")] = False
    encoding: Annotated[
        str, Option("Encoding of text without a byte-order mark.", values.encoding, "NAME")
    ] = "utf-8"
    on_error: Annotated[
        str,
        choice(
            "On a bad document: stop, drop it, or replace its undecodable bytes.",
            *("stop", "skip", "replace"),
        ),
    ] = "stop"
    max_document_size: Annotated[
        int,
        Option("Refuse larger documents.", values.size(1, 1 << 30), "SIZE", default_text="256M"),
    ] = 256 << 20

    @property
    def is_split(self) -> bool:
        """Whether a text is cut into several documents."""
        return self.split in ("paragraph", "line")

    @property
    def column_names(self) -> list[str]:
        return [name.strip() for names in self.columns for name in names.split(",")]


class Analysis(Group, frozen=True, forbid_unknown_fields=True):
    """How text becomes terms, as every file records it. `WordLists` names its lists' sources."""

    ngrams: Annotated[
        tuple[int, int],
        Option(
            "Term lengths: 2 is bigrams alone, 1-2 is words and bigrams.",
            values.ngram_range,
            "N[-M]",
            joiner="-",
            default_text="1",
        ),
    ] = (1, 1)
    analyzer: Annotated[
        Literal["word", "char", "char-wb"],
        choice(
            "Make n-grams of words, characters, or characters within words.",
            *("word", "char", "char-wb"),
        ),
    ] = "word"
    lowercase: Annotated[bool, Option("Keep letter case.")] = True
    strip_accents: Annotated[bool, Option("Read résumé as resume.")] = False
    strip_html: Annotated[bool, Option("Remove tags and scripts, and decode entities.")] = False
    strip_urls: Annotated[bool, Option("Remove web and mail addresses.")] = False
    stop_words: tuple[str, ...] = ()
    stem: Annotated[
        str | None, Option("Reduce words to their Snowball stems.", languages.stemmer, "LANG")
    ] = None
    language: Annotated[
        str | None,
        Option(
            "A language's own casing, elision or letters: ar, ca, fa, fr, it, ro or tr.",
            languages.language,
            "LANG",
        ),
    ] = None
    phrases: tuple[str, ...] = ()
    min_length: Annotated[
        int, Option("Drop words of fewer characters.", whole_number(1, 255), "N")
    ] = 1
    numbers: Annotated[bool, Option("Drop words that are only a number.")] = True
    break_at_punctuation: Annotated[
        bool, Option("Let no n-gram cross punctuation or a dropped word.")
    ] = False
    token_pattern: Annotated[
        str | None, Option("Words are this pattern's matches, or its one group.", text, "REGEX")
    ] = None
    compat: Annotated[
        str | None, choice("Use scikit-learn's word rule and defaults.", "sklearn")
    ] = None
    strip_punctuation: Annotated[
        bool, Option("For character n-grams: read I.B.M. as IBM, and Coca-Cola as Coca Cola.")
    ] = False
    keep_whole: Annotated[
        tuple[str, ...],
        Option(
            "Keep covid-19 (hyphens), or #rain and @ada (tags), as one word.",
            one_of("hyphens", "tags"),
            "KIND",
            repeatable=True,
        ),
    ] = ()
    word_rules: Annotated[
        str,
        Option(
            "Refinements of the word rule: all, none, or a list such as all,-emoticons.",
            parse_rules,
            "LIST",
            joiner=",",
            default_text="all",
        ),
    ] = ALL_RULES

    def has(self, rule: str) -> bool:
        """Whether a refinement, or a kind of `keep_whole`, is on."""
        return rule in self.keep_whole or rule in self.word_rules.split(",")

    def __post_init__(self) -> None:
        super().__post_init__()
        force_setattr(self, "keep_whole", tuple(sorted(set(self.keep_whole))))
        if self.compat:  # scikit-learn has no refinements
            force_setattr(self, "word_rules", "none")
        for entries in (self.stop_words, self.phrases):
            if not all(entries) or "\0" in "".join(entries):
                raise ValueError("a stop word or a phrase is empty, or holds a zero character")


type Tokenizer = Callable[[str], Iterable[str]]


class TokenizedAnalysis(Analysis, frozen=True):
    """An analysis whose words come from a Python function, which no file can record."""

    tokenizer: Tokenizer = str.split


class WordLists(Group, frozen=True):
    stop_words: Annotated[
        tuple[str, ...],
        Option(
            "Drop the words of a language's list (which keeps negations), a file, nltk or sklearn.",
            path,
            "LIST",
            repeatable=True,
        ),
    ] = ()
    phrases: Annotated[
        tuple[str, ...],
        Option("Make one term of each phrase in this list.", path, "FILE", repeatable=True),
    ] = ()


class Reuse(Group, frozen=True):
    vocab: Annotated[
        str | None,
        Option(
            "Take columns, idf and analysis from a vocabulary or matrix, or columns from a list.",
            path,
            "FILE",
            is_path=True,
        ),
    ] = None


class Pruning(Group, frozen=True):
    min_df: Annotated[
        str | None,
        Option(
            "Drop terms in fewer documents: 5, 5% or 0.05.",
            values.lower_bound,
            "N|SHARE",
            default_text="1",
        ),
    ] = None
    max_df: Annotated[
        str | None,
        Option("Drop terms in more documents.", values.upper_bound, "N|SHARE", default_text="100%"),
    ] = None
    max_features: Annotated[
        int | None, Option("Keep the terms with the highest counts.", whole_number(1), "N")
    ] = None


class Quoting(Group, frozen=True):
    field: Annotated[
        tuple[str, ...],
        Option("Add this field of each document; text is its text.", text, "NAME", repeatable=True),
    ] = ()


class Output(Group, frozen=True):
    output: Annotated[
        str | None,
        Option(
            "Write here, in the extension's format; to DIR/ as shards; or to -.",
            path,
            "FILE",
            "-o",
            is_path=True,
        ),
    ] = None
    format: Annotated[
        str | None,
        Option(f"Write one of {', '.join(OUTPUT_FORMATS)}.", one_of(*OUTPUT_FORMATS), "FORMAT"),
    ] = None
    dtype: Annotated[
        str | None,
        Option(
            "Type of a matrix's values: int32, int64, float32 or float64.",
            one_of("int32", "int64", "float32", "float64"),
            "TYPE",
            default_text="int32 counts, float32 weights",
        ),
    ] = None
    compress: Annotated[bool, Option("Compress an .npz file; smaller, and much slower.")] = False
    header: Annotated[bool, Option("Leave out the header row of TSV and CSV.")] = True
    depfile: Annotated[
        str | None,
        Option("Write the output's dependencies for Make.", path, "FILE", is_path=True),
    ] = None
    quiet: Annotated[bool, Option("Print no summary or progress.", short="-q")] = False


class Run(Group, frozen=True):
    config: Annotated[
        str | None, Option("Read options from this YAML file.", path, "FILE", "-c")
    ] = None
    jobs: Annotated[
        int | None,
        Option("Cores to use.", whole_number(1, 1024), "N", "-j", default_text="all it may use"),
    ] = None
    memory: Annotated[
        int | None,
        Option(
            "Memory for counting, over all processes.",
            values.size(LEAST_MEMORY),
            "SIZE",
            default_text="what is available",
        ),
    ] = None
    scheduler: Annotated[
        str | None, Option("Work on the Dask cluster at this address.", text, "ADDRESS")
    ] = None


SHARED: dict[type[Group], str] = {
    Input: "Input",
    Analysis: "Analysis",
    WordLists: "Analysis",
    Reuse: "Vocabulary",
    Pruning: "Vocabulary",
    Output: "Output",
    Quoting: "Output",
    Run: "Run",
}
"""Each group, with its heading in the help."""
