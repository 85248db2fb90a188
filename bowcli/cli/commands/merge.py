from collections.abc import Iterator
from itertools import chain

from bowcli.cli.invocation import Invocation
from bowcli.cli.outputs import Delivery
from bowcli.cli.summary import describe_vocabulary
from bowcli.corpus.inputs import Inputs
from bowcli.errors import DataError, UsageError
from bowcli.formats.npz_reader import MatrixFile
from bowcli.operations.inputs import name_of
from bowcli.operations.join import Named, join
from bowcli.settings.shared import Pruning


def run(call: Invocation) -> None:
    inputs = _open_each(call)
    name, first = next(inputs)
    if isinstance(first, MatrixFile):
        delivery = Delivery(call, "matrix", has_terms=first.vocabulary.hashing is None)
    else:
        delivery = Delivery(call, "vocabulary")
    pruning = call.settings[Pruning]
    matrix = join(chain([(name, first)], inputs), pruning, call.runtime, call.report)
    if isinstance(first, MatrixFile):
        delivery.matrix(matrix)
    else:
        describe_vocabulary(call.report, matrix.vocabulary, "corpus")
        delivery.vocabulary(matrix.vocabulary)


def _open_each(call: Invocation) -> Iterator[Named]:
    paths, flags = call.paths or ["-"], call.settings.flags_for(Pruning)
    for done, path in enumerate(paths):
        call.runtime.progress("Reading", done, len(paths))
        opened = call.open_any([path])
        if isinstance(opened, Inputs):
            raise DataError(
                f"{opened.name}: neither a vocabulary nor a matrix.\n"
                "Make the parts with bowcli vocab, vectorize or hash."
            )
        if flags and isinstance(opened, MatrixFile) and opened.has_fixed_columns:
            raise UsageError(f"These parts have fixed columns, which {flags[0]} cannot change.")
        yield name_of([path]), opened
