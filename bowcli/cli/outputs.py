"""Chooses an output's format, opens it before the work starts, and writes the result to it."""

import os
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec.structs import replace

from bowcli.arrays.shelf import Stored
from bowcli.arrays.threads import in_background
from bowcli.cli.invocation import Invocation
from bowcli.cli.summary import describe_matrix, describe_vocabulary
from bowcli.errors import UsageError
from bowcli.formats import exports
from bowcli.formats.identity import identity
from bowcli.formats.npz import write_npz
from bowcli.formats.signatures import HEAD, own_output
from bowcli.formats.staging import is_folder, is_stream
from bowcli.formats.tables import write_table
from bowcli.formats.text import read_bytes
from bowcli.formats.vocabulary import vocabulary_json
from bowcli.inspection import grid_table, term_table
from bowcli.model import Matrix, Table, Vocabulary, check_holds_weights
from bowcli.operations.passes import shelve
from bowcli.operations.sharding import Census, write_shards
from bowcli.operations.statistics import ensure_list_statistics
from bowcli.report import Event
from bowcli.settings.locations import is_url, shown
from bowcli.settings.shared import Output

type Shape = Literal["matrix", "vocabulary", "table", "scores", "records"]
FORMATS: dict[Shape, tuple[str, ...]] = {  # the first is for -o -
    "matrix": ("npz", "jsonl", "csv", "mtx", "svm"),
    "vocabulary": ("json", "tsv", "csv", "jsonl"),
    "table": ("tsv", "csv", "jsonl"),
    "scores": ("tsv", "csv", "jsonl", "npz"),
}
NAMELESS_FORMATS = ("npz", "mtx", "svm")  # these get a vocabulary file beside them


def format_by_name(path: str, formats: Sequence[str], option: str) -> str:
    extension = os.path.splitext(shown(path))[1].lower().removeprefix(".")
    if extension in formats:
        return extension
    if is_stream(path):
        return formats[0]
    cause = f"{option} {shown(path)}: the name must end in {', '.join(f'.{f}' for f in formats)}."
    raise UsageError(f"{cause}\nOr name the format with --format." if option == "-o" else cause)


class Delivery:
    """A command's main output."""

    def __init__(
        self, call: Invocation, shape: Shape, *, is_weighted: bool = False, has_terms: bool = False
    ) -> None:
        self._call, self._settings = call, call.settings[Output]
        self.format = self._choose_format(shape)
        path = self._settings.output or "-"
        if self._settings.depfile and (is_stream(path) or is_url(path)):
            raise UsageError("--depfile needs a file to be the target.\nName one with -o.")
        if is_weighted:
            check_holds_weights(self.dtype)
        self._folder = call.files.staging.add_folder(path) if is_folder(path) else None
        if self._folder:
            call.runtime.leaves_rows_to_workers = shape == "matrix" and bool(call.runtime.scheduler)
            call.files.check_outputs()
            return
        if shape == "matrix" and self.format not in ("jsonl", "table"):
            call.runtime.streams_rows = False
        self._main = call.files.staging.add(path)
        self._beside_path = self._name_beside()
        self._beside = None
        if self._beside_path and has_terms:
            self._beside = call.files.staging.add(self._beside_path)
        call.files.check_outputs()
        if self._main.is_terminal and not self.is_screen:  # its rows would run into the bar
            call.display.close()
        if self.format == "npz" and self._main.is_terminal:
            raise UsageError(
                "A matrix is binary, so it cannot go to a terminal.\nPipe it, or use -o FILE."
            )

    @property
    def is_screen(self) -> bool:
        return self.format == "table"

    @property
    def dtype(self) -> str | None:
        return self._settings.dtype

    def _choose_format(self, shape: Shape) -> str:
        path, format = self._settings.output, self._settings.format
        if path and is_folder(path):
            if "npz" not in FORMATS.get(shape, ()) or format not in (None, "npz"):
                raise UsageError(
                    f"-o {shown(path)}: only a matrix in .npz can be a folder of shards.\n"
                    "Name a file."
                )
            return "npz"
        if format == "table" and path not in (None, "-"):
            raise UsageError("--format table is for the screen.\nLeave out -o.")
        if format == "table" or (path is None and format is None and os.isatty(1)):
            return "table"
        if shape == "records":
            return "records"
        if format and format not in FORMATS[shape]:
            raise UsageError(
                f"--format {format}: this result is one of {', '.join(FORMATS[shape])}."
            )
        if path is None:
            return format or ("jsonl" if shape == "matrix" else FORMATS[shape][0])
        return format or format_by_name(path, FORMATS[shape], "-o")

    def _name_beside(self) -> str | None:
        """X.vocab.json, unless that is the file given to --vocab."""
        if self.format not in NAMELESS_FORMATS or not self._main.temporary:
            return None
        if is_url(self._main.path) and "?" in self._main.path:  # a signature holds for one name
            return None
        stem, extension = os.path.splitext(self._main.path)
        path = (stem if extension.lower() == f".{self.format}" else self._main.path) + ".vocab.json"
        given = self._call.settings.given.get("vocab")
        return None if given and identity(path) and identity(path) == identity(given) else path

    def table(self, table: Table, *screen: Table) -> None:
        """On a terminal, the `screen` tables stand in for it, if there are any."""
        if self.is_screen:
            for own in screen or [table]:
                self._call.display.table(own)
            return
        self._call.runtime.progress("Writing", 0, None)
        with self._main.writing() as file:
            write_table(table, file, self.format, header=self._settings.header)

    def chunks(self, chunks: Iterable[bytes]) -> None:
        with self._main.writing() as file:
            for chunk in chunks:
                file.write(chunk)
                file.flush()

    def vocabulary(self, vocabulary: Vocabulary) -> None:
        if self.format == "json":
            self.chunks(vocabulary_json(vocabulary))
        else:
            self.table(term_table(vocabulary))

    def matrix(self, matrix: Matrix, *, notes_columns: bool = False) -> Census:
        call = self._call
        if self.format != "jsonl":  # which has no vocabulary, and so can stream
            matrix = ensure_list_statistics(matrix, call.runtime, call.report)
        census = Census(matrix.vocabulary.width if notes_columns else 0)
        dtype = matrix.dtype(self.dtype)
        if self._folder:
            write_shards(matrix, self._folder, dtype, self._settings.compress, census, call.runtime)
        else:
            matrix.blocks = matrix.blocks.map(census.add)
            self._write_matrix(matrix, dtype)
        if matrix.has_terms:
            describe_vocabulary(call.report, matrix.vocabulary, matrix.columns_from)
        describe_matrix(call.report, matrix, *census.totals)
        return census

    def _write_matrix(self, matrix: Matrix, dtype: str) -> None:
        call, vocabulary = self._call, matrix.vocabulary
        if self.format == "jsonl":
            self.chunks(exports.jsonl(matrix, dtype))
            return
        if self.is_screen:
            call.display.table(grid_table(matrix.blocks, vocabulary))
            return
        if self.format == "csv":
            exports.check_dense_size(call.report.tally[Event.DOCUMENT], vocabulary.width)
        blocks, threads = shelve(matrix, call.runtime), matrix.blocks.threads
        call.runtime.progress("Writing", 0, None)
        if self.format == "svm":
            self._number_classes(matrix, exports.labels_of(blocks))
        wait_for_vocabulary = in_background(lambda: self._write_vocabulary(matrix), threads)
        if self.format == "npz":
            compress = self._settings.compress
            with self._main.writing() as file:
                write_npz(matrix, blocks, wait_for_vocabulary, file, dtype=dtype, compress=compress)
        elif self.format == "csv":
            self.chunks(exports.dense_csv(vocabulary, blocks, dtype, header=self._settings.header))
        elif self.format == "mtx":
            self.chunks(exports.matrix_market(vocabulary.width, blocks, dtype, threads))
        else:
            self.chunks(exports.svmlight(blocks, matrix.vocabulary.classes, dtype, threads))
        wait_for_vocabulary()

    def _number_classes(self, matrix: Matrix, labels: list[str]) -> None:
        """The vocabulary records the numbers, so that a test file gets the training file's."""
        report, known = self._call.report, matrix.vocabulary.classes
        classes = exports.numbered_classes(labels, known)
        matrix.vocabulary = replace(matrix.vocabulary, classes=classes)
        numbered = (f"{number} = {label}" for number, label in enumerate(classes[:30]))
        report.facts["classes"] = ", ".join(numbered)
        if classes and not known and matrix.columns_from == "vocabulary":
            report.notes.append(
                "Only the vocabulary of an .svm file has class numbers; these are new."
            )

    def _describes_only_the_old_matrix(self, path: str) -> bool:
        if not os.path.isfile(path) or self._call.files.is_input(path):
            return False
        stem = path.removesuffix("vocab.json")
        others = (stem + format for format in NAMELESS_FORMATS if format != self.format)
        if any(map(os.path.exists, others)) or not os.path.exists(self._main.path):
            return False
        return own_output(read_bytes(path, HEAD)) == "vocabulary"

    def _write_vocabulary(self, matrix: Matrix) -> list[Stored]:
        """Encodes it once, for the file beside the matrix and for the copy inside."""
        if matrix.vocabulary.hashing and self._beside:  # the input or --vocab turned out hashed
            self._call.files.staging.withdraw(self._beside)
        if matrix.vocabulary.hashing or not matrix.has_terms:
            if self._beside_path and self._describes_only_the_old_matrix(self._beside_path):
                self._call.files.staging.outdated.append(self._beside_path)
            return []
        if self.format not in NAMELESS_FORMATS:
            return []
        encoded = list(map(self._call.runtime.shelf.put, vocabulary_json(matrix.vocabulary)))
        if self._beside:
            with self._beside.writing() as file:
                file.writelines(piece.read().data for piece in encoded)
        return encoded
