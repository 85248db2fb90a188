import numpy as np

from bowcli.cli.invocation import Invocation
from bowcli.cli.outputs import FORMATS, Delivery, format_by_name
from bowcli.cli.summary import describe_collisions
from bowcli.errors import DataError
from bowcli.formats.tables import write_table
from bowcli.operations.hashing import collisions, hash_counts, hashed_columns, hashed_norm
from bowcli.operations.weigh import scale
from bowcli.settings.commands import Hash


def run(call: Invocation) -> None:
    options, runtime, report = call.settings[Hash], call.runtime, call.report
    delivery = Delivery(call, "matrix", is_weighted=options.norm in ("l1", "l2"))
    if options.collisions:
        format = format_by_name(options.collisions, FORMATS["table"], "--collisions")
        listing = call.files.staging.add(options.collisions)
    source = call.open()
    analysis = call.analysis(source)
    matrix, terms = hash_counts(source, analysis, options, runtime, report)
    if options.collisions:
        if not len(terms):
            raise DataError("A hashed matrix has no terms for --collisions.\nGive the text.")
        with listing.writing() as file:
            write_table(collisions(terms, hashed_columns(analysis, options)), file, format)
    cure = "Use fewer --features, or raise --memory."
    runtime.budget.require(options.features, "So wide a hash", cure)
    norm = hashed_norm(analysis, options)
    matrix = scale(matrix, options.binary, norm, runtime, report, delivery.dtype)
    occupied = delivery.matrix(matrix, notes_columns=True).occupied
    describe_collisions(report, int(np.count_nonzero(occupied)), options.features)
