from bowcli.cli.invocation import Invocation
from bowcli.cli.outputs import Delivery
from bowcli.operations.checks import require_counts
from bowcli.operations.vectorize import vectorize
from bowcli.operations.weigh import scale
from bowcli.settings.commands import Vectorize


def run(call: Invocation) -> None:
    options, runtime, report = call.settings[Vectorize], call.runtime, call.report
    delivery = Delivery(call, "matrix", is_weighted=options.norm != "none", has_terms=True)
    source = call.open()
    matrix = vectorize(source, call.recipe(source), runtime, report)
    require_counts(matrix, source.name, "vectorize", or_binary=options.binary)
    delivery.matrix(scale(matrix, options.binary, options.norm, runtime, report, delivery.dtype))
