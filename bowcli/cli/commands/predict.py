from bowcli.cli.invocation import Invocation
from bowcli.cli.outputs import Delivery
from bowcli.errors import UsageError
from bowcli.learning.model_file import read_classifier
from bowcli.operations.predict import predictions
from bowcli.operations.recipe import Columns, Recipe
from bowcli.operations.vectorize import vectorize
from bowcli.report import plural
from bowcli.settings.locations import shown
from bowcli.settings.shared import Quoting


def run(call: Invocation) -> None:
    if not call.paths:
        raise UsageError(
            "predict needs a model.\nGive the file of classify --save, then the inputs."
        )
    delivery, (path, *call.paths) = Delivery(call, "table"), call.paths
    classifier = read_classifier(path, shown(path))
    vocabulary = classifier.vocabulary
    call.files.find([path], needs_labels=False)  # so that it is a dependency, and no output
    by_id = {"label_pattern", "labels"} & call.settings.given.keys()
    source = call.open(needs_labels=bool(by_id) and "label" in call.settings[Quoting].field)
    look_up = call.keep(source)
    recipe = Recipe(vocabulary.analysis, columns=Columns(vocabulary, "vocabulary", shown(path)))
    counts = vectorize(source, recipe, call.runtime, call.report)
    delivery.table(call.quote(predictions(classifier, counts, source.name), look_up))
    call.report.facts["model"] = (
        f"{classifier.model.kind}, {plural(len(classifier.labels), 'label|s')}"
    )
