from bowcli.cli.evaluation import evaluation_tables
from bowcli.cli.invocation import Invocation
from bowcli.cli.outputs import Delivery
from bowcli.errors import require_extra
from bowcli.model import Picked, Table
from bowcli.operations.classify import evaluate, predict, train, validate
from bowcli.operations.recipe import Recipe
from bowcli.settings.commands import Classify
from bowcli.settings.shared import Pruning, Reuse


def run(call: Invocation) -> None:
    call.settings.keep_one("test", "predict")
    options, runtime, report = call.settings[Classify], call.runtime, call.report
    require_extra("ml", "sklearn", "classify")
    delivery, source = Delivery(call, "table"), call.open()
    paths = options.test or options.predict
    other = call.open(paths, needs_labels=bool(options.test)) if paths else None
    if call.settings[Reuse].vocab:
        recipe = call.recipe(source)
    else:  # training prunes for itself, and so can prune even fixed columns
        recipe = Recipe(call.analysis(source), call.settings[Pruning])
    trained = train(source, recipe, options, runtime, report)
    if other is None:
        evaluation = validate(trained, options.folds, runtime, report)
        delivery.table(*evaluation_tables(evaluation, trained))
    elif options.test:
        delivery.table(*evaluation_tables(evaluate(trained, other, runtime, report), trained))
    else:
        rows, classes, scores = predict(trained, other, runtime, report)
        block = rows.ids, Picked(trained.labels, classes), scores
        delivery.table(Table(("document", "label", "score"), [block]))
