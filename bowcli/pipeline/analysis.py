"""Turns the analysis options into the full settings that files record."""

import os
from collections.abc import Sequence

from msgspec.structs import replace

from bowcli.analysis.lists import (
    built_in_list,
    built_in_name,
    built_in_names,
    fold_phrases,
    fold_stop_words,
)
from bowcli.analysis.rules import rule_for
from bowcli.errors import UsageError, suggestion
from bowcli.formats.staging import is_stream
from bowcli.pipeline.job import Job
from bowcli.settings.options import flag, options_of, spelled
from bowcli.settings.shared import Analysis
from bowcli.settings.values import Word, text

WORD_OPTIONS = (
    "stop_words",
    "stem",
    "phrases",
    "min_length",
    "numbers",
    "break_at_punctuation",
    "token_pattern",
)


def resolve_analysis(job: Job, saved: Analysis | None = None, name: str = "") -> Analysis:
    """The options given or, if they agree with it, the analysis saved in the file `name`."""
    given = job.settings.given_for(Analysis)
    analysis = replace(saved or Analysis(), **given)
    if saved is None:
        _check_combination(analysis)
    rule_for(analysis)  # a wrong pattern is a usage error, so find it before any work
    if "phrases" in given:
        analysis = replace(analysis, phrases=_phrases(job, analysis))
    if "stop_words" in given:
        analysis = replace(analysis, stop_words=_stop_words(job, analysis))
    if saved and (option := first_difference(analysis, saved)):
        raise UsageError(
            f"{spelled(option, given[option])} contradicts {name}, which was made with "
            f"{describe_option(saved, option)}.\nLeave it out: the file holds its own settings."
        )
    return analysis


def first_difference(one: Analysis, other: Analysis) -> str | None:
    names = options_of(Analysis)
    return next((name for name in names if getattr(one, name) != getattr(other, name)), None)


def describe_option(analysis: Analysis, name: str) -> str:
    value = getattr(analysis, name)
    if name in ("stop_words", "phrases"):
        return f"{len(value):,} {name.replace('_', ' ')}"
    return f"no {flag(name)}" if value is None else spelled(name, value)


def describe_analysis(analysis: Analysis) -> str:
    default = Analysis()
    changed = [n for n in options_of(Analysis) if getattr(analysis, n) != getattr(default, n)]
    return ", ".join(describe_option(analysis, name) for name in changed) or "the defaults"


def _check_combination(analysis: Analysis) -> None:
    conflicts: list[tuple[str, str]] = []
    if analysis.analyzer != "word":
        conflicts += [("analyzer", name) for name in WORD_OPTIONS]
    conflicts += [("compat", "break_at_punctuation"), ("compat", "language")]
    conflicts.append(("token_pattern", "break_at_punctuation"))
    default = Analysis()
    for pair in conflicts:
        if all(getattr(analysis, name) != getattr(default, name) for name in pair):
            first, second = (spelled(name, getattr(analysis, name)) for name in pair)
            raise UsageError(f"{second} does not apply with {first}.\nLeave one of them out.")


def _phrases(job: Job, analysis: Analysis) -> tuple[str, ...]:
    entries = [entry for source in analysis.phrases for entry in _entries(job, source)]
    phrases, unusable = fold_phrases(entries, rule_for(analysis))
    _note_unusable(job, "Not several words, so no phrase", unusable)
    return tuple(sorted(phrases))


def _stop_words(job: Job, analysis: Analysis) -> tuple[str, ...]:
    rule, stop_words = rule_for(analysis), set()
    for source in analysis.stop_words:
        name = None if isinstance(source, Word) else built_in_name(source)
        if not (name or isinstance(source, Word) or os.path.exists(source) or is_stream(source)):
            raise UsageError(
                f"--stop-words: '{text(source)}' is no file and no list."
                f"{suggestion(source, built_in_names())}\nThe lists: {', '.join(built_in_names())}."
            )
        entries = built_in_list(name) if name else _entries(job, source)
        usable, unusable = fold_stop_words(entries, rule, set(analysis.phrases))
        stop_words |= usable
        if not name:
            _note_unusable(job, "Stop words that can never match", unusable)
        if name == "english" and analysis.compat:
            job.report.notes.append("scikit-learn's English list is --stop-words sklearn.")
    return tuple(sorted(stop_words))


def _entries(job: Job, source: str) -> list[str]:
    from bowcli.formats.wordlists import parse_word_list

    if isinstance(source, Word):
        return [str(source)]
    entries = parse_word_list(job.read(source), source)
    job.budget.require_lists(entries)
    return entries


def _note_unusable(job: Job, what: str, entries: Sequence[str]) -> None:
    if entries:
        more = f" and {len(entries) - 10:,} more" if len(entries) > 10 else ""
        job.report.notes.append(f"{what}: {', '.join(entries[:10])}{more}")
