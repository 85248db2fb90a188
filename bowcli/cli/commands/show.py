from itertools import combinations

from bowcli import inspection
from bowcli.arrays.segments import largest
from bowcli.cli.invocation import Invocation
from bowcli.cli.outputs import Delivery
from bowcli.cli.overview import matrix_overview, vocabulary_overview
from bowcli.cli.pictures import plot
from bowcli.errors import DataError
from bowcli.model import Matrix, Table, Vocabulary
from bowcli.operations import views
from bowcli.operations.analysis import resolve_analysis
from bowcli.operations.checks import wrong_kind
from bowcli.operations.statistics import ensure_statistics
from bowcli.operations.vectorize import vectorize
from bowcli.operations.weigh import weigh
from bowcli.settings.commands import Show
from bowcli.weighting import default_weighting

KEYWORDS = 10


def run(call: Invocation) -> None:
    for first, second in combinations(("keywords", "by_label", "doc", "term", "plot"), 2):
        if (first, second) != ("keywords", "by_label"):
            call.settings.keep_one(first, second)
    call.settings.keep_one("plot", "output", why="the picture is the output")
    options = call.settings[Show]
    if options.plot:
        plot(call, options.plot)
        return
    delivery, source = Delivery(call, "table"), call.open_any()
    if isinstance(source, Vocabulary):
        delivery.table(*_vocabulary_view(call, source, options))
        return
    look_up = call.keep(source)
    matrix = vectorize(source, call.recipe(source), call.runtime, call.report)
    if options == Show():
        overview, *screen = matrix_overview(matrix, source)
        delivery.table(call.quote(overview, look_up), *screen)
    elif matrix.kind == "scores":
        raise wrong_kind(matrix, source.name, "this view")
    else:
        delivery.table(call.quote(_matrix_view(call, matrix, options), look_up))


def _vocabulary_view(call: Invocation, vocabulary: Vocabulary, options: Show) -> list[Table]:
    budget, report = call.runtime.budget, call.report
    resolve_analysis(call.settings, budget, report, vocabulary.analysis, "the vocabulary")
    if options.keywords or options.by_label or options.doc:
        raise DataError("A vocabulary has no documents.\nGive the matrix or the text.")
    if options.term:
        return [views.term_table(vocabulary, None, options.term, report)]
    top = inspection.term_table(vocabulary, largest(vocabulary.count, inspection.SCREEN_ROWS))
    return [overview := vocabulary_overview(vocabulary), overview, top]


def _matrix_view(call: Invocation, matrix: Matrix, options: Show) -> Table:
    matrix = ensure_statistics(matrix, call.runtime, call.report)
    if options.doc:
        return views.document_table(matrix, options.doc, call.report)
    if options.term:
        return views.term_table(matrix.vocabulary, matrix, options.term, call.report)
    if matrix.kind != "weights":
        matrix = weigh(matrix, default_weighting(matrix.vocabulary), call.runtime, call.report)
    table = views.label_table if options.by_label else views.keyword_table
    return table(matrix, options.keywords or KEYWORDS)
