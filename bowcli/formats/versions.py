"""What the loaders of bowcli's own formats check alike."""

from collections.abc import Iterator
from contextlib import contextmanager

from bowcli.errors import BowcliError, DataError
from bowcli.model import Weighting
from bowcli.settings.commands import Tfidf
from bowcli.settings.options import options_of
from bowcli.settings.shared import Analysis

VERSION = 1


def check_version(version: object, name: str) -> None:
    if isinstance(version, int) and version > VERSION:
        raise DataError(
            f"{name}: written by a newer bowcli, in format version {version}.\n"
            f"This one reads version {VERSION}: upgrade it."
        )
    if version != VERSION:
        raise ValueError("it has no valid format version")


def check_analysis(analysis: Analysis, weighting: Weighting | None) -> None:
    """Saved settings must pass the same checks as flags."""
    texts = {name: getattr(analysis, name) for name in options_of(Analysis)}
    texts["ngrams"] = "{}-{}".format(*analysis.ngrams)
    if weighting:
        texts |= {name: getattr(weighting, name) for name in options_of(Tfidf)}
    for name, option in (options_of(Analysis) | options_of(Tfidf)).items():
        if option.parse and (value := texts.get(name)) is not None:
            for entry in value if option.repeatable else [str(value)]:
                option.parse(entry)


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
