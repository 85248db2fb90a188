"""The languages that have a stemmer, by name and by ISO 639-1 code."""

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
    "yi": "yiddish",
}


def language(value: str) -> str:
    name = CODES.get(value.lower(), value.lower())
    if name not in CODES.values():
        names = sorted(set(CODES.values()))
        raise ValueError(
            f"there are no rules for '{value}'.{suggestion(name, names)}\n"
            f"The defaults suit any language; these have more: {', '.join(names)}."
        )
    return name


def stemmer(value: str) -> str:
    return value if value == "porter" else language(value)
