"""What the loaders of bowcli's own formats check alike."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from bowcli.errors import BowcliError, DataError
from bowcli.settings.shared import Analysis

VERSION = 2


def check_version(version: object, name: str) -> None:
    if isinstance(version, int) and version > VERSION:
        raise DataError(
            f"{name}: written by a newer bowcli, in format version {version}.\n"
            f"This one reads versions up to {VERSION}: upgrade it."
        )
    if version not in range(1, VERSION + 1):
        raise ValueError("it has no valid format version")


def migrate(analysis: Analysis, version: int) -> Analysis:
    """Fills in the settings that an older file could not record."""
    return replace(analysis, word_rules="none") if version == 1 else analysis


@contextmanager
def damage_reported(name: str, what: str) -> Iterator[None]:
    """Zip, NumPy and JSON readers raise a dozen kinds of error on damaged bytes."""
    try:
        yield
    except BowcliError, MemoryError:
        raise
    except Exception as error:
        cause = str(error).partition("\n")[0].rstrip(".")[:200]
        raise DataError(f"{name}: the {what} is damaged: {cause}.\nMake it again.") from error
