"""Resolves the options that choose columns, and opens the vocabulary, matrix or list of `vocab`."""

import re
from contextlib import closing
from io import BytesIO

from msgspec.structs import replace

from bowcli.analysis.lists import fold_terms
from bowcli.arrays.strings import Strings
from bowcli.counting.parts import Statistics
from bowcli.counting.sequences import terms_in_order
from bowcli.errors import DataError, UsageError
from bowcli.formats.npz_reader import MatrixFile
from bowcli.formats.shard_reader import open_saved_matrix
from bowcli.formats.signatures import HEAD, is_matrix, own_columns
from bowcli.formats.text import read_bytes
from bowcli.formats.vocabulary import is_vocabulary, parse_vocabulary_file
from bowcli.model import Vocabulary
from bowcli.operations.analysis import resolve_analysis
from bowcli.operations.recipe import Columns, Recipe, Source
from bowcli.report import Report, plural
from bowcli.runtime.budget import Budget
from bowcli.settings.locations import shown
from bowcli.settings.options import Settings
from bowcli.settings.shared import Analysis, Pruning, Reuse, TokenizedAnalysis
lazy from bowcli.formats.wordlists import parse_word_list


def analysis_for(source: Source, settings: Settings, budget: Budget, report: Report) -> Analysis:
    saved = source.vocabulary.analysis if isinstance(source, MatrixFile) else None
    return resolve_analysis(settings, budget, report, saved, source.name)


def recipe_for(source: Source, settings: Settings, budget: Budget, report: Report) -> Recipe:
    """Pruning that cannot apply is refused as a flag, and ignored in a configuration file."""
    path, flags = settings[Reuse].vocab, settings.flags_for(Pruning)
    if path is None:
        analysis = analysis_for(source, settings, budget, report)
        if flags and isinstance(source, MatrixFile) and source.has_fixed_columns:
            raise UsageError(f"{source.name} has fixed columns, which {flags[0]} cannot change.")
        return Recipe(analysis, settings[Pruning], None, bool(settings.given.get("binary")))
    report.will_read(path)
    return recipe_with(read_vocabulary(path), path, source, settings, budget, report)


def recipe_with(
    given: Vocabulary | bytes,
    path: str,
    source: Source,
    settings: Settings,
    budget: Budget,
    report: Report,
) -> Recipe:
    """The recipe for what `vocab` gave: a vocabulary, or the content of a word list."""
    if flags := settings.flags_for(Pruning):
        raise UsageError(f"{flags[0]} cannot change the columns that --vocab gives.\nLeave it out.")
    if isinstance(given, Vocabulary):
        resolve_analysis(settings, budget, report, given.analysis, shown(path))
        return Recipe(given.analysis, columns=Columns(given, "vocabulary", shown(path)))
    analysis = analysis_for(source, settings, budget, report)
    listed = _from_list(given, path, analysis, report)
    return Recipe(analysis, columns=Columns(listed, "list", shown(path)))


def read_vocabulary(path: str) -> Vocabulary | bytes:
    """That of a vocabulary or matrix file. Of any other file, its content."""
    name = shown(path)
    if matrix := open_saved_matrix(path):
        return _from_matrix(matrix)
    data = read_bytes(path)
    if is_matrix(data[:HEAD], name):
        return _from_matrix(MatrixFile(BytesIO(data), name))
    return parse_vocabulary_file(data, path) if is_vocabulary(data) else data


def _from_matrix(file: MatrixFile) -> Vocabulary:
    with closing(file):
        matrix, vocabulary = file.matrix(), file.vocabulary
        if not matrix.has_terms:
            raise DataError(f"{file.name}: topics and similarity scores have no vocabulary.")
        if vocabulary.documents:
            return vocabulary
        statistics = Statistics(vocabulary.width)
        for rows in matrix.blocks:
            statistics.add(rows)
        return statistics.fill(vocabulary)


def _from_list(data: bytes, path: str, analysis: Analysis, report: Report) -> Vocabulary:
    entries = parse_word_list(data, path, keeps_spaces=analysis.analyzer != "word")
    if not entries or not all(entries):
        raise DataError(f"{shown(path)}: it lists no terms, or an empty one.")
    terms = fold_terms(entries, analysis)
    first: dict[str, str] = {}
    for term, entry in zip(terms, entries, strict=True):
        if term in first:
            cure = "Remove one: a term has one column."
            raise DataError(f"{shown(path)}: '{first[term]}' and '{entry}' are one term.\n{cure}")
        first[term] = entry
    # A table of bowcli's holds finished terms, and so does an object that gives their columns.
    if own_columns(data[:100])[:1] != ("term",) and not re.match(rb'\s*\{\s*"', data):
        terms = list(dict.fromkeys(_analyse_entries(entries, terms, analysis)))
    if merged := len(entries) - len(terms):
        report.notes.append(
            f"{plural(merged, 'listed word|s')} gave the term of an earlier one, and no column."
        )
    return Vocabulary(analysis=analysis, terms=Strings.of(terms), pruned=True)


def _analyse_entries(entries: list[str], folded: list[str], analysis: Analysis) -> list[str]:
    """Each entry as the term that it would make in a text."""
    if analysis.analyzer != "word":
        return folded
    # Any rule but the default one may need text around a term.
    if analysis.compat or analysis.token_pattern or isinstance(analysis, TokenizedAnalysis):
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
