"""Turns the analysis options into the full settings that files record."""

import os
from collections.abc import Sequence

from msgspec.structs import asdict, replace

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
from bowcli.formats.text import read_bytes
from bowcli.report import Report
from bowcli.runtime.budget import Budget
from bowcli.settings.languages import IMPLIED_BY_LISTS
from bowcli.settings.locations import is_url, shown
from bowcli.settings.options import Settings, flag, spelled
from bowcli.settings.shared import Analysis, TokenizedAnalysis, WordLists
from bowcli.settings.values import Word
lazy from bowcli.formats.wordlists import parse_word_list

WORD_OPTIONS = (
    "stop_words",
    "stem",
    "phrases",
    "min_length",
    "numbers",
    "break_at_punctuation",
    "token_pattern",
    "keep_whole",
)
CONFLICTS = (
    *(("analyzer", name) for name in WORD_OPTIONS),
    ("compat", "break_at_punctuation"),
    ("compat", "language"),
    ("compat", "keep_whole"),
    ("token_pattern", "keep_whole"),
    ("token_pattern", "break_at_punctuation"),
)
NOT_WITH_A_TOKENIZER = ("analyzer", "token_pattern", "break_at_punctuation", "keep_whole")


def resolve_analysis(
    settings: Settings,
    budget: Budget,
    report: Report,
    saved: Analysis | None = None,
    name: str = "",
) -> Analysis:
    """The options given or, if they agree with it, the analysis saved in the file `name`."""
    given = settings.given_for(Analysis)
    analysis, lists = replace(saved or Analysis(), **given), settings[WordLists]
    if saved is None:
        _check_combination(asdict(analysis) | asdict(lists))
        analysis = replace(analysis, language=analysis.language or _implied(analysis, lists))
    if tokenizer := settings.given.get("tokenizer"):
        _check_tokenizer(analysis, name if saved else None)
        analysis = TokenizedAnalysis(**asdict(analysis), tokenizer=tokenizer)
    rule_for(analysis)  # a wrong pattern is a usage error, so find it before any work
    if "phrases" in settings.given:
        analysis = replace(analysis, phrases=_phrases(lists, analysis, budget, report))
    if "stop_words" in settings.given:
        analysis = replace(analysis, stop_words=_stop_words(lists, analysis, budget, report))
    if saved and (option := first_difference(analysis, saved)):
        asked = asdict(analysis) | asdict(lists)
        raise UsageError(
            f"{spelled(option, asked[option])} contradicts {name}, which was "
            f"made with {describe_option(saved, option)}.\n"
            "Leave it out: the file holds its own settings."
        )
    return analysis


def differences(one: Analysis, other: Analysis) -> list[str]:
    names = [n for n in Analysis.__struct_fields__ if getattr(one, n) != getattr(other, n)]
    if "compat" in names and "word_rules" in names:
        names.remove("word_rules")
    return names


def first_difference(one: Analysis, other: Analysis) -> str | None:
    """The word rules come first, since a difference in them makes the lists differ too."""
    names = differences(one, other)
    return "word_rules" if "word_rules" in names else next(iter(names), None)


def describe_option(analysis: Analysis, name: str) -> str:
    value = getattr(analysis, name)
    if name in ("stop_words", "phrases"):
        return f"{len(value):,} {name.replace('_', ' ')}"
    return f"no {flag(name)}" if value is None else spelled(name, value)


def describe_analysis(analysis: Analysis) -> str:
    changed = differences(analysis, Analysis())
    return ", ".join(describe_option(analysis, name) for name in changed) or "the defaults"


def _implied(analysis: Analysis, lists: WordLists) -> str | None:
    """The language of the stemmer or, failing that, of the first stop list."""
    built_in = (built_in_name(name) for name in lists.stop_words if not isinstance(name, Word))
    named = [analysis.stem, *built_in] if analysis.has("implied-language") else []
    return next((name for name in named if name in IMPLIED_BY_LISTS), None)


def _check_combination(asked: dict[str, object]) -> None:
    default = Analysis()
    if asked["strip_punctuation"] and asked["analyzer"] == "word":
        raise UsageError("--strip-punctuation is for character n-grams.\nAdd --analyzer char.")
    for pair in CONFLICTS:
        if all(asked[name] != getattr(default, name) for name in pair):
            first, second = (spelled(name, asked[name]) for name in pair)
            raise UsageError(f"{second} does not apply with {first}.\nLeave one of them out.")


def _check_tokenizer(analysis: Analysis, saved_in: str | None) -> None:
    if saved_in is not None:
        raise UsageError(f"A tokenizer contradicts {saved_in}, which has its own word rule.")
    for name in differences(analysis, Analysis()):
        if name in NOT_WITH_A_TOKENIZER:
            raise UsageError(f"{flag(name)} does not apply with a tokenizer.\nLeave one out.")


def _phrases(
    lists: WordLists, analysis: Analysis, budget: Budget, report: Report
) -> tuple[str, ...]:
    entries = [entry for source in lists.phrases for entry in _entries(source, budget, report)]
    phrases, unusable = fold_phrases(entries, rule_for(analysis))
    _note_unusable(report, "Not several words, so no phrase", unusable)
    return tuple(sorted(phrases))


def _stop_words(
    lists: WordLists, analysis: Analysis, budget: Budget, report: Report
) -> tuple[str, ...]:
    built_in: list[str] = []
    own: list[str] = []
    for source in lists.stop_words:
        if not isinstance(source, Word) and (name := built_in_name(source)):
            built_in += built_in_list(name)
            if name == "english" and analysis.compat:
                report.notes.append("scikit-learn's English list is --stop-words sklearn.")
        elif (
            isinstance(source, Word)
            or os.path.exists(source)
            or is_stream(source)
            or is_url(source)
        ):
            own += _entries(source, budget, report)
        else:
            raise UsageError(
                f"--stop-words: '{shown(source)}' is no file and no list."
                f"{suggestion(source, built_in_names())}\nThe lists: {', '.join(built_in_names())}."
            )
    rule, phrases = rule_for(analysis), set(analysis.phrases)
    usable, unusable = fold_stop_words(own, rule, phrases)
    _note_unusable(report, "Stop words that can never match", unusable)
    return tuple(sorted(usable | fold_stop_words(built_in, rule, phrases)[0]))


def _entries(source: str, budget: Budget, report: Report) -> list[str]:
    if isinstance(source, Word):
        return [str(source)]
    report.will_read(source)
    entries = parse_word_list(read_bytes(source), source)
    budget.require_lists(entries)
    return entries


def _note_unusable(report: Report, what: str, entries: Sequence[str]) -> None:
    if entries:
        more = f" and {len(entries) - 10:,} more" if len(entries) > 10 else ""
        report.notes.append(f"{what}: {', '.join(entries[:10])}{more}")
