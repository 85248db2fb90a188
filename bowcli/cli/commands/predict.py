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
    delivery = Delivery(call, "table")
    path, call.paths = call.paths[0], call.paths[1:]
    classifier = read_classifier(path)
    vocabulary = classifier.vocabulary
    call.files.find([path], needs_labels=False)  # for --depfile, and so that no output replaces it
    is_labelled_by_id = "label_pattern" in call.settings.given or "labels" in call.settings.given
    source = call.open(needs_labels=is_labelled_by_id and "label" in call.settings[Quoting].field)
    look_up = call.keep(source)
    recipe = Recipe(vocabulary.analysis, columns=Columns(vocabulary, "vocabulary", shown(path)))
    counts = vectorize(source, recipe, call.runtime, call.report)
    delivery.table(call.quote(predictions(classifier, counts, source.name), look_up))
    call.report.facts["model"] = (
        f"{classifier.model.kind}, {plural(len(classifier.labels), 'label|s')}"
    )
