"""What the loaders of bowcli's own formats check alike."""

from collections.abc import Iterator
from contextlib import contextmanager

from bowcli.errors import BowcliError, DataError

VERSION = 1


def check_version(version: object, name: str) -> None:
    if isinstance(version, int) and version > VERSION:
        raise DataError(
            f"{name}: written by a newer bowcli, in format version {version}.\n"
            f"This one reads version {VERSION}: upgrade it."
        )
    if version != VERSION:
        raise ValueError("it has no valid format version")


@contextmanager
def damage_reported(name: str, what: str) -> Iterator[None]:
    """Zip, NumPy and JSON readers raise a dozen kinds of error on damaged bytes."""
    try:
        yield
    except (BowcliError, MemoryError):
        raise
    except Exception as error:
        cause = str(error).partition("\n")[0].rstrip(".")[:200]
        raise DataError(f"{name}: the {what} is damaged: {cause}.\nMake it again.") from error
