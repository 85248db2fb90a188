from bowcli.cli.invocation import Invocation
from bowcli.cli.outputs import Delivery
from bowcli.operations.checks import require_counts
from bowcli.operations.vectorize import vectorize
from bowcli.operations.weigh import tfidf, tfidf_options


def run(call: Invocation) -> None:
    delivery = Delivery(call, "matrix", is_weighted=True, has_terms=True)
    source = call.open()
    matrix = vectorize(source, call.recipe(source), call.runtime, call.report)
    require_counts(matrix, source.name, "tfidf")
    options = tfidf_options(call.settings, matrix.vocabulary)
    delivery.matrix(tfidf(matrix, options, call.runtime, call.report, delivery.dtype))
