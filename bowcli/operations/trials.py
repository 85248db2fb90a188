"""Trains a classifier under one set of settings, or under the best of several combinations."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from bowcli.arrays.segments import Array
from bowcli.corpus.memory import Texts
from bowcli.errors import UsageError, suggestion
from bowcli.formats.config import SWITCHES
from bowcli.formats.npz_reader import MatrixFile
from bowcli.learning.model_file import Trained
from bowcli.learning.training import Method
from bowcli.operations.classify import (
    Counts,
    Evaluation,
    Examples,
    hold,
    make_folds,
    train_and_validate,
    training_examples,
)
from bowcli.operations.count import count
from bowcli.operations.measures import headline
from bowcli.operations.recipe import Recipe, Source
from bowcli.operations.vectorize import vectorize
from bowcli.report import Report
from bowcli.runtime.resources import Runtime
from bowcli.settings.commands import Classify, options_in
from bowcli.settings.options import Option, Settings, parse_value
from bowcli.settings.shared import Analysis, Pruning, WordLists

OWN_OPTIONS = {
    n: o for n, o in options_in(Classify).items() if n in ("model", "c", "balanced", "binary")
}
TRIABLE = OWN_OPTIONS | options_in(Analysis, WordLists, Pruning)


class Trial(Struct):
    values: dict[str, str]  # as they were typed
    recipe: Recipe
    method: Method


class Study(Struct):
    examples: Examples
    best: Trial
    ranking: list[tuple[Trial, dict[str, float]]]  # best first, and ties as they were tried
    evaluation: Evaluation | None  # of the best trial, if there were folds
    classifier: Trained | None


def combinations(settings: Settings) -> Iterator[tuple[dict[str, str], Settings]]:
    """The settings under each combination of the values of `try`. Without any, just these."""
    choices: dict[str, list[str]] = {}
    for entry in settings[Classify].try_:
        key, equals, values = entry.partition("=")
        if (name := key.replace("-", "_")) not in TRIABLE or not equals:
            raise UsageError(
                f"--try: '{entry}' is not an option with its values, such as ngrams=1,1-2."
                + suggestion(name, TRIABLE)
            )
        choices[name] = list(dict.fromkeys([*choices.get(name, []), *values.split(",")]))
    for chosen in product(*choices.values()):
        typed, rest = dict(zip(choices, chosen, strict=True)), settings.without(*choices)
        parsed = {name: _parse(TRIABLE[name], name, text) for name, text in typed.items()}
        flags = {name: value for name, value in parsed.items() if value is not None}
        yield typed, Settings({**rest.flags, **flags}, rest.given)


def _parse(option: Option, name: str, text: str) -> Any:
    """`none` leaves an option out."""
    if option.parse is None:
        if text.lower() not in SWITCHES:
            raise UsageError(f"--try {name}: '{text}' is not yes or no.")
        return SWITCHES[text.lower()]
    if text == "none" and name != "word_rules":
        return None
    return parse_value(option, [text] if option.repeatable else text, f"--try {name}")


def conduct(
    source: Source,
    trials: Sequence[Trial],
    folds: int | None,
    needs_model: bool,
    runtime: Runtime,
    report: Report,
) -> Study:
    """With several analyses among the trials, the source must keep its text."""
    unpruned = replace(trials[0].recipe, pruning=Pruning())  # each fold prunes for itself
    counts, rows = hold(vectorize(source, unpruned, runtime, report), source.name)
    examples = training_examples(rows, source.name)
    held_out = make_folds(examples, folds, source.name, report) if folds else []
    if folds and counts.vocabulary.limits and not unpruned.columns:
        report.notes.append(f"{source.name} was pruned over all its rows, held-out ones too.")
    study = Study(examples, trials[0], [], None, None)
    if len(trials) > 1:
        counts = _rank(study, trials, counts, source, held_out, runtime)
    method = study.best.method
    unjudged = [method] if folds and len(trials) == 1 else []
    if unjudged or needs_model:
        final = method if needs_model else None
        found, model = train_and_validate(counts, examples, unjudged, held_out, final, runtime)
        study.classifier = Trained(model, counts.vocabulary, examples.labels) if model else None
        if found:
            study.evaluation, study.ranking = found[0], [(study.best, headline(found[0]))]
    return study


def _rank(
    study: Study,
    trials: Sequence[Trial],
    first: Counts,
    source: Source,
    folds: Sequence[Array],
    runtime: Runtime,
) -> Counts:
    """Gives the counts of the best trial. The text is counted once for each distinct analysis."""
    best = first
    for analysis in dict.fromkeys(trial.recipe.analysis for trial in trials):
        counts = first
        if analysis != first.vocabulary.analysis:
            assert not isinstance(source, MatrixFile) and source.kept is not None
            corpus = Texts(list(source.kept.texts()))
            counts = hold(count(corpus, Recipe(analysis), runtime, Report()), corpus.name)[0]
        own = [trial for trial in trials if trial.recipe.analysis == analysis]
        methods = [trial.method for trial in own]
        evaluations, _ = train_and_validate(counts, study.examples, methods, folds, None, runtime)
        for trial, evaluation in zip(own, evaluations, strict=True):
            study.ranking.append((trial, headline(evaluation)))
            study.ranking.sort(key=lambda pair: (-pair[1]["micro_f1"], -pair[1]["macro_f1"]))
            if study.ranking[0][0] is trial:
                study.best, study.evaluation, best = trial, evaluation, counts
    return best
