from bowcli.cli.invocation import Invocation
from bowcli.cli.outputs import Delivery
from bowcli.errors import UsageError
from bowcli.operations.analysis import resolve_analysis
from bowcli.operations.inputs import require_text
from bowcli.operations.phrases import find_phrases
from bowcli.settings.commands import Phrases
from bowcli.settings.options import Settings, flag
from bowcli.settings.shared import Analysis

NOT_PLAIN = ("stem", "phrases", "analyzer")


def run(call: Invocation) -> None:
    options, delivery = call.settings[Phrases], Delivery(call, "table")
    analysis = resolve_analysis(_for_plain_words(call.settings), call.runtime.budget, call.report)
    corpus = require_text(call.open())
    delivery.table(find_phrases(corpus, analysis, options, call.runtime, call.report))


def _for_plain_words(settings: Settings) -> Settings:
    """A shared configuration may hold options that are meant for later steps."""
    for name in NOT_PLAIN:
        if name in settings.flags:
            raise UsageError(f"Phrases are found among plain words.\nLeave out {flag(name)}.")
    if settings[Analysis].analyzer != "word" and "ngrams" not in settings.flags:
        settings = settings.without("ngrams")  # they count characters
    return settings.without(*NOT_PLAIN)
