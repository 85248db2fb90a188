from bowcli.cli.evaluation import evaluation_tables, ranking_table
from bowcli.cli.invocation import Invocation
from bowcli.cli.outputs import Delivery, format_by_name
from bowcli.errors import UsageError, require_extra
from bowcli.formats.npz_reader import MatrixFile
from bowcli.learning.model_file import write_classifier
from bowcli.learning.training import Method
from bowcli.model import Sparse
from bowcli.operations.classify import evaluate
from bowcli.operations.columns import analysis_for, recipe_for
from bowcli.operations.measures import mistakes
from bowcli.operations.predict import count_for, predictions
from bowcli.operations.recipe import Recipe, Source
from bowcli.operations.trials import Study, Trial, combinations, conduct
from bowcli.report import Report
from bowcli.settings.commands import Classify
from bowcli.settings.options import Settings
from bowcli.settings.shared import Pruning, Reuse

MODELS = {
    "svm": "linear SVM on TF-IDF",
    "logistic": "logistic regression on TF-IDF",
    "nb": "multinomial naive Bayes on counts",
    "nbsvm": "linear SVM on naive Bayes log-count ratios",
}


def run(call: Invocation) -> None:
    options, report = _options(call.settings), call.report
    delivery = Delivery(call, "table")
    saved = call.files.staging.add(options.save) if options.save else None
    source, paths = call.open(), options.test or options.predict
    other = call.open(paths, needs_labels=bool(options.test)) if paths else None
    trials = [_trial(call, source, *combination) for combination in combinations(call.settings)]
    report.notes = list(dict.fromkeys(report.notes))  # the trials repeat each other's notes
    look_up = None
    if len(trials) > 1:  # each trial may count the text again
        look_up = call.keep(source, text=True)
    elif not other:
        look_up = call.keep(source)
    if other:
        look_up = call.keep(other)
    needs_model = bool(saved or other or not (options.errors or options.try_))
    folds = options.folds if options.try_ or not other else None
    study = conduct(source, trials, folds, needs_model, call.runtime, report)
    classifier, evaluation = study.classifier, study.evaluation
    _describe(report, study)
    if saved and classifier:
        with saved.writing() as file:
            write_classifier(classifier, file)
    if other and classifier:
        unseen = count_for(classifier, other, source.name, call.runtime, report)
        if options.predict:
            delivery.table(call.quote(predictions(classifier, unseen, other.name), look_up))
            return
        rows = Sparse.of(unseen.blocks)
        evaluation = evaluate(classifier.model, study.examples, rows, other.name, report)
    assert evaluation is not None
    if options.errors:
        delivery.table(call.quote(mistakes(evaluation, study.best.method.kind), look_up))
    elif options.try_ and not other:
        delivery.table(ranking_table(study.ranking))
    elif classifier:
        delivery.table(*evaluation_tables(evaluation, study.examples, classifier))


def _options(settings: Settings) -> Classify:
    settings.keep_one("test", "predict")
    settings.keep_one("errors", "predict")
    options = settings[Classify]
    require_extra("ml", "sklearn", "classify")
    if options.save:
        format_by_name(options.save, ["npz"], "--save")
    if "field" in settings.flags and not (options.errors or options.predict):
        raise UsageError("--field is for a table of documents.\nAdd --errors or --predict.")
    if "c" in settings.flags and options.model == "nb" and not options.try_:
        raise UsageError("--c does not apply with --model nb.\nLeave it out.")
    return options


def _trial(call: Invocation, source: Source, values: dict[str, str], settings: Settings) -> Trial:
    options, budget = settings[Classify], call.runtime.budget
    if settings[Reuse].vocab:
        recipe = recipe_for(source, settings, budget, call.report)
    else:  # training prunes for itself, and so can prune even fixed columns
        recipe = Recipe(analysis_for(source, settings, budget, call.report), settings[Pruning])
    is_binary_matrix = isinstance(source, MatrixFile) and source.matrix().kind == "binary"
    is_binary = options.binary or is_binary_matrix
    is_kept = bool(options.save or options.predict or options.test)
    method = Method(options.model, options.c, options.balanced, is_binary, recipe.pruning, is_kept)
    return Trial(values, recipe, method)


def _describe(report: Report, study: Study) -> None:
    method, examples = study.best.method, study.examples
    report.facts["best"] = ", ".join(f"{name}={value}" for name, value in study.best.values.items())
    traits = {
        "binary": method.is_binary,
        "balanced": method.balanced,
        f"c = {method.c:g}": method.c != 1,
        f"a yes or no for each of {len(examples.labels):,} labels": examples.targets.ndim == 2,
    }
    held = (trait for trait, holds in traits.items() if holds)
    report.facts["model"] = ", ".join([MODELS[method.kind], *held])
