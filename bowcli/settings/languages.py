"""The languages that have a stemmer, by name and by ISO 639-1 code."""

from collections.abc import Sequence

from bowcli.errors import suggestion

CODES = {
    "ar": "arabic",
    "ca": "catalan",
    "cs": "czech",
    "da": "danish",
    "de": "german",
    "el": "greek",
    "en": "english",
    "eo": "esperanto",
    "es": "spanish",
    "et": "estonian",
    "eu": "basque",
    "fa": "persian",
    "fi": "finnish",
    "fr": "french",
    "ga": "irish",
    "hi": "hindi",
    "hu": "hungarian",
    "hy": "armenian",
    "id": "indonesian",
    "it": "italian",
    "lt": "lithuanian",
    "nb": "norwegian",
    "ne": "nepali",
    "nl": "dutch",
    "no": "norwegian",
    "pl": "polish",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sr": "serbian",
    "st": "sesotho",
    "sv": "swedish",
    "ta": "tamil",
    "tr": "turkish",
    "uk": "ukrainian",
    "yi": "yiddish",
}
WITH_RULES = ("arabic", "catalan", "french", "italian", "persian", "romanian", "turkish")
# A stemmer or stop list for one of these also turns on the language's rules, which it needs.
IMPLIED_BY_LISTS = ("catalan", "french", "italian", "turkish")


def language(value: str) -> str:
    return _known(value, "rules", "The defaults suit any language; these have more", WITH_RULES)


def stemmer(value: str) -> str:
    names = [*sorted(set(CODES.values())), "porter"]
    return value if value == "porter" else _known(value, "stems", "These have a stemmer", names)


def _known(value: str, what: str, lead: str, suggested: Sequence[str]) -> str:
    name = CODES.get(value.lower(), value.lower())
    if name not in CODES.values():
        raise ValueError(
            f"there are no {what} for '{value}'.{suggestion(name, suggested)}\n"
            f"{lead}: {', '.join(suggested)}."
        )
    return name
