"""The refinements of the word rule, by name. A file records those that made it."""

from bowcli.errors import suggestion

RULES = (
    "abbreviations",
    "ampersands",
    "plus-and-sharp",
    "emoticons",
    "apostrophes",
    "inner-marks",
    "stretching",
    "final-sigma",
    "soft-hyphens",
    "more-accents",
    "language-letters",
    "stem-first",
    "implied-language",
    "more-addresses",
)
ALL_RULES = ",".join(RULES)


def parse_rules(value: str) -> str:
    """Turns a list such as `all,-emoticons` into the names of the rules that are on, or `none`."""
    items = [item.strip() for item in value.split(",")]
    chosen = set(RULES) if items[0].startswith("-") else set()
    for item in items:
        name = item.removeprefix("-")
        if name not in (*RULES, "all", "none"):
            raise ValueError(
                f"there is no rule '{name}'.{suggestion(name, RULES)}\n"
                f"Give all, none, or some of: {', '.join(RULES)}."
            )
        names = set(RULES) if name == "all" else {name}
        chosen = chosen - names if item.startswith("-") else chosen | names
    return ",".join(name for name in RULES if name in chosen) or "none"


def shortest_spelling(value: str) -> str:
    missing = [f"-{name}" for name in RULES if name not in value.split(",")]
    return min(value, ",".join(["all", *missing]), key=len)
