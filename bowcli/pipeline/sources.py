"""Opens what a command reads: text, a saved matrix or vocabulary, and the file of --vocab."""

import os
from collections.abc import Sequence
from io import BytesIO

from msgspec import Struct
from msgspec.structs import replace

from bowcli.analysis.lists import fold_terms
from bowcli.arrays.strings import Strings
from bowcli.corpus.admission import REFUSALS
from bowcli.corpus.inputs import Inputs
from bowcli.corpus.reading import Reading
from bowcli.corpus.walk import STANDARD_INPUT, listed_paths
from bowcli.counting.parts import Statistics
from bowcli.counting.sequences import terms_in_order
from bowcli.errors import DataError, UsageError
from bowcli.formats.npz_reader import MatrixFile
from bowcli.formats.signatures import HEAD, is_matrix, own_columns
from bowcli.formats.text import read_bytes
from bowcli.formats.vocabulary import is_vocabulary, parse_vocabulary_file
from bowcli.model import ColumnsFrom, Vocabulary
from bowcli.pipeline.analysis import resolve_analysis
from bowcli.pipeline.budget import LARGEST_BATCH, MB
from bowcli.pipeline.job import Job
from bowcli.report import plural
from bowcli.settings.shared import Analysis, Input, Pruning, Reuse, Run
from bowcli.settings.values import text


class Columns(Struct):
    """Columns that are fixed in advance."""

    vocabulary: Vocabulary
    columns_from: ColumnsFrom
    name: str


Source = Inputs | MatrixFile


def input_paths(job: Job) -> list[str]:
    settings = job.settings[Input]
    paths = list(job.paths)
    for listing in settings.files_from:
        paths += listed_paths(job.read(listing), listing, null=settings.null)
    return paths if paths or settings.files_from else ["-"]


def open_any(
    job: Job, paths: Sequence[str] | None = None, *, needs_labels: bool = True
) -> Source | Vocabulary:
    """By default, the command's own inputs."""
    paths = input_paths(job) if paths is None else paths
    names = [STANDARD_INPUT if path == "-" else text(path) for path in paths[:3]]
    name = ", ".join(names) + ", ..." * (len(paths) > 3) or "--files-from"
    reading = Reading(job.settings[Input], min(LARGEST_BATCH, job.budget.free // 200), MB)
    reading.is_local = job.settings[Run].scheduler is None
    inputs = Inputs(name, job.find(paths, needs_labels=needs_labels), reading, job.new_path)
    kind = inputs.saved_kind()
    if kind is None:
        return inputs
    if kind == "vocabulary":
        return parse_vocabulary_file(read_bytes(inputs.saved_path()), name)
    flags = set(job.settings.flags_for(Input)) - {"--files-from", "--null"}
    if flags and not job.has_second_input:
        raise UsageError(
            f"{name} is a matrix, and {min(flags)} is for reading text.\nLeave it out."
        )
    return MatrixFile(inputs.saved_path(), name)


def open_source(
    job: Job, paths: Sequence[str] | None = None, *, needs_labels: bool = True
) -> Source:
    source = open_any(job, paths, needs_labels=needs_labels)
    if isinstance(source, Vocabulary):
        raise DataError(f"{text((paths or job.paths or ['-'])[0])}: {REFUSALS['vocabulary']}")
    return source


def open_text(job: Job) -> Inputs:
    source = open_source(job)
    if isinstance(source, MatrixFile):
        raise DataError(
            f"{source.name}: a matrix does not keep the order of words.\nGive the text."
        )
    return source


def given_columns(job: Job, source: Source) -> Columns | None:
    """What --vocab names."""
    if (path := job.settings[Reuse].vocab) is None:
        return None
    if flags := job.settings.flags_for(Pruning):
        raise UsageError(f"{flags[0]} cannot change the columns that --vocab gives.\nLeave it out.")
    name = text(path)
    if os.path.isfile(path) and is_matrix(read_bytes(path, HEAD), name):
        job.depend_on(path)
        return _from_matrix(job, MatrixFile(path, name))
    data = job.read(path)
    if is_matrix(data[:HEAD], name):
        return _from_matrix(job, MatrixFile(BytesIO(data), name))
    if not is_vocabulary(data):
        return Columns(_from_list(job, source, data, path), "list", name)
    vocabulary = parse_vocabulary_file(data, path)
    resolve_analysis(job, vocabulary.analysis, name)
    return Columns(vocabulary, "vocabulary", name)


def _from_matrix(job: Job, file: MatrixFile) -> Columns:
    job.cleanup.callback(file.close)
    matrix, vocabulary = file.matrix(), file.vocabulary
    if matrix.kind == "scores":
        raise DataError(f"{file.name}: similarity scores have no vocabulary.")
    resolve_analysis(job, vocabulary.analysis, file.name)
    if not vocabulary.documents:
        statistics = Statistics(vocabulary.width)
        for rows in matrix.blocks:
            statistics.add(rows)
        vocabulary = statistics.fill(vocabulary)
    return Columns(vocabulary, "vocabulary", file.name)


def _from_list(job: Job, source: Source, data: bytes, path: str) -> Vocabulary:
    from bowcli.formats.wordlists import parse_word_list

    saved = source.vocabulary.analysis if isinstance(source, MatrixFile) else None
    analysis = resolve_analysis(job, saved, source.name)
    entries = parse_word_list(data, path, keeps_spaces=analysis.analyzer != "word")
    if not entries or not all(entries):
        raise DataError(f"{text(path)}: it lists no terms, or an empty one.")
    terms = fold_terms(entries, analysis)
    first: dict[str, str] = {}
    for term, entry in zip(terms, entries, strict=True):
        if term in first:
            cure = "Remove one: a term has one column."
            raise DataError(f"{text(path)}: '{first[term]}' and '{entry}' are one term.\n{cure}")
        first[term] = entry
    if own_columns(data[:100])[:1] != ("term",):  # a table of bowcli's holds finished terms
        terms = list(dict.fromkeys(_analyse_entries(entries, terms, analysis)))
    if merged := len(entries) - len(terms):
        job.report.notes.append(
            f"{plural(merged, 'listed word|s')} gave the term of an earlier one, and no column."
        )
    return Vocabulary(analysis=analysis, terms=Strings.of(terms), pruned=True)


def _analyse_entries(entries: list[str], folded: list[str], analysis: Analysis) -> list[str]:
    """Each entry as the term that it would make in a text."""
    if analysis.analyzer != "word":
        return folded
    if analysis.compat or analysis.token_pattern:  # such a rule may need text around a term
        if not analysis.stem:
            return folded
        entries = folded
        analysis = Analysis(
            lowercase=False,
            stem=analysis.stem,
            phrases=analysis.phrases,
            token_pattern="[^ ]+",
            compat="sklearn",
        )
    words = terms_in_order(entries, replace(analysis, ngrams=(1, 1), break_at_punctuation=False))
    return [" ".join(own) or term for own, term in zip(words, folded, strict=True)]
