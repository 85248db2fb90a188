from bowcli.cli.invocation import Invocation
from bowcli.cli.outputs import Delivery
from bowcli.cli.summary import describe_vocabulary
from bowcli.inspection import SCREEN_ROWS, min_df_choices
from bowcli.operations.vectorize import list_terms, top_terms
from bowcli.report import percent
from bowcli.settings.commands import Vocab


def run(call: Invocation) -> None:
    delivery, source = Delivery(call, "vocabulary"), call.open()
    matrix = list_terms(source, call.recipe(source), call.runtime, call.report)
    vocabulary = matrix.vocabulary
    describe_vocabulary(call.report, vocabulary, matrix.columns_from)
    for least, terms, share in min_df_choices(vocabulary):
        call.report.facts[f"--min-df {least}"] = (
            f"would leave {terms:,} terms, {percent(share)} of the text"
        )
    top = call.settings[Vocab].top
    if top or delivery.is_screen:
        vocabulary = top_terms(vocabulary, top or SCREEN_ROWS)
    delivery.vocabulary(vocabulary)
