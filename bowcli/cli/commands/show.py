from itertools import combinations

from bowcli import inspection
from bowcli.arrays.segments import largest
from bowcli.cli.invocation import Invocation
from bowcli.cli.outputs import Delivery
from bowcli.cli.overview import matrix_overview, vocabulary_overview
from bowcli.cli.pictures import Picture, drawing_of
from bowcli.errors import DataError, UsageError
from bowcli.formats import plots
from bowcli.model import Matrix, Table, Vocabulary
from bowcli.operations import contrast, views
from bowcli.operations.analysis import resolve_analysis
from bowcli.operations.checks import wrong_kind
from bowcli.operations.inputs import require_text
from bowcli.operations.statistics import ensure_statistics
from bowcli.operations.vectorize import vectorize
from bowcli.operations.weigh import weigh
from bowcli.settings.commands import Show
from bowcli.settings.options import Settings
from bowcli.weighting import default_weighting
lazy from bowcli.operations.concordance import concordance

KEYWORDS = 10
VIEWS = ("keywords", "by_label", "keyness", "doc", "term", "context", "plot")
GO_TOGETHER = {
    ("keywords", "by_label"),
    ("keywords", "keyness"),
    ("by_label", "keyness"),
    ("by_label", "term"),
    ("term", "context"),
}


def run(call: Invocation) -> None:
    options = _options(call.settings)
    if options.plot:
        _plot(call, Picture(call, options.plot), options)
        return
    delivery = Delivery(call, "table")
    if options.context is not None:
        delivery.table(_concordance(call, options.term, options.context))
        return
    source = call.open_any()
    if isinstance(source, Vocabulary):
        delivery.table(*_vocabulary_view(call, source, options))
        return
    look_up = call.keep(source)
    matrix = vectorize(source, call.recipe(source), call.runtime, call.report)
    if options == Show():
        overview, *screen = matrix_overview(matrix, source)
        delivery.table(call.quote(overview, look_up), *screen)
    else:
        table = _matrix_view(call, matrix, source.name, options, delivery.is_screen)
        delivery.table(call.quote(table, look_up))


def _options(settings: Settings) -> Show:
    is_trend = settings[Show].term and settings[Show].by_label
    allowed = GO_TOGETHER | ({("by_label", "plot"), ("term", "plot")} if is_trend else set())
    for pair in combinations(VIEWS, 2):
        if pair not in allowed:
            settings.keep_one(*pair)
    settings.keep_one("plot", "output", why="the picture is the output")
    if settings[Show].context is not None and not settings[Show].term:
        raise UsageError("--context needs a word to look for.\nAdd --term.")
    return settings[Show]


def _plot(call: Invocation, picture: Picture, options: Show) -> None:
    source = call.open() if options.term else call.open_any()
    if isinstance(source, Vocabulary):
        picture.save(plots.frequencies(source))
        return
    matrix = vectorize(source, call.recipe(source), call.runtime, call.report)
    if options.term:
        terms, labels, counts, words = contrast.trends(matrix, source.name, options.term)
        picture.save(plots.trends(terms, labels, contrast.per_10000(counts, words)))
    else:
        picture.save(drawing_of(matrix, call.runtime, call.report))


def _concordance(call: Invocation, terms: tuple[str, ...], words: int) -> Table:
    corpus = require_text(call.open())
    look_up, analysis = call.keep(corpus, text=True), call.recipe(corpus).analysis
    table = concordance(corpus, analysis, terms, words, call.runtime, call.report)
    return call.quote(table, look_up)


def _vocabulary_view(call: Invocation, vocabulary: Vocabulary, options: Show) -> list[Table]:
    """The table for files and pipes, and then any others for the screen."""
    budget, report = call.runtime.budget, call.report
    # This refuses options that contradict the vocabulary's own analysis.
    resolve_analysis(call.settings, budget, report, vocabulary.analysis, "the vocabulary")
    if options.keywords or options.by_label or options.keyness or options.doc:
        raise DataError("A vocabulary has no documents.\nGive the matrix or the text.")
    if options.term:
        return [views.term_table(vocabulary, None, options.term, report)]
    top = inspection.term_table(vocabulary, largest(vocabulary.count, inspection.SCREEN_ROWS))
    overview = vocabulary_overview(vocabulary)
    return [overview, overview, top]


def _matrix_view(
    call: Invocation, matrix: Matrix, name: str, options: Show, is_screen: bool
) -> Table:
    if not matrix.has_terms:
        raise wrong_kind(matrix, name, "this view")
    if options.keyness:
        most = options.keywords or (KEYWORDS if is_screen else None)
        return contrast.keyness_table(matrix, name, most)
    if options.term and options.by_label:
        return contrast.trend_table(*contrast.trends(matrix, name, options.term))
    matrix = ensure_statistics(matrix, call.runtime, call.report)
    if options.doc:
        return views.document_table(matrix, options.doc, call.report)
    if options.term:
        return views.term_table(matrix.vocabulary, matrix, options.term, call.report)
    if matrix.kind != "weights":
        matrix = weigh(matrix, default_weighting(matrix.vocabulary), call.runtime, call.report)
    make_table = views.label_table if options.by_label else views.keyword_table
    return make_table(matrix, options.keywords or KEYWORDS)
