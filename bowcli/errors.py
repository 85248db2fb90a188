"""What can go wrong. A message gives the place, the cause and, on a line of its own, the cure."""

from collections.abc import Iterable
from importlib.util import find_spec
lazy from difflib import get_close_matches


class BowcliError(Exception):
    """A failure that the user can mend."""

    exit_status = 1


class DataError(BowcliError):
    """Bad data, or a failed read or write."""


class UsageError(BowcliError, ValueError):
    """A wrong option or configuration."""

    exit_status = 2


def suggestion(wrong: str, choices: Iterable[str]) -> str:
    """A sentence naming the nearest choice, with a space before it; empty if none is near."""
    nearest = get_close_matches(wrong, list(choices), n=1)
    return f" Did you mean '{nearest[0]}'?" if nearest else ""


def require_extra(extra: str, module: str, purpose: str) -> None:
    if find_spec(module) is None:
        raise UsageError(f"{purpose} needs an extra: pip install 'bowcli[{extra}]'")
