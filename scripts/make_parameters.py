"""Prints bowcli/api/parameters.py from the options' declarations. Run it with `make reference`."""

import re
import textwrap
from collections.abc import Iterator
from inspect import get_annotations

from bowcli.api.spelling import in_python_terms
from bowcli.settings.options import Group, options_of
from bowcli.settings.python import VECTORIZER
from bowcli.settings.shared import Input

OPENING = '''"""Signatures that editors can read. Generated from `settings/` by `make reference`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Literal, TypedDict

from numpy.typing import DTypeLike

from bowcli.settings.shared import Tokenizer

Path = str | PathLike[str]
'''
# A caller may give these in more forms than the type that they are stored as.
WIDER_TYPES = {
    "ngrams": "int | str | tuple[int, int]",
    "word_rules": "str | list[str]",
    "stop_words": "Path | Iterable[Path] | None",
    "phrases": "Path | Iterable[Path] | None",
    "vocab": "Path | Iterable[str] | Mapping[str, int] | None",
    "min_df": "int | float | str | None",
    "max_df": "int | float | str | None",
    "dtype": "DTypeLike | None",
    "config": "Path | None",
    "memory": "int | str | None",
    "max_document_size": "int | str",
    "labels": "Path | None",
    "files_from": "Path | Iterable[Path]",
}
TOKENIZER = "A function from folded text to its words, in place of the word rule."


def type_of(group: type[Group], name: str) -> str:
    declared = get_annotations(group)[name].__origin__
    text = declared.__name__ if type(declared) is type else str(declared)
    text = re.sub(r"Optional\[(.*)\]", r"\1 | None", text.replace("typing.", ""))
    return WIDER_TYPES.get(name) or text.replace("tuple[str, ...]", "str | Iterable[str]")


def meaning(group: type[Group], name: str) -> str:
    option, default = options_of(group)[name], getattr(group(), name)
    text = in_python_terms(option.help)
    if default is True:  # the help describes the switch that turns it off
        return f"If False: {text[0].lower()}{text[1:]}"
    return f"{text} Default: {option.default_text}." if option.default_text else text


def wrapped(text: str, indent: int) -> str:
    return textwrap.fill(text, 96, initial_indent="    ", subsequent_indent=" " * indent)


def field(declaration: str, help: str) -> str:
    return f"    {declaration}\n".replace("'", '"') + wrapped(f'"""{help}"""', 4)


def lines() -> Iterator[str]:
    yield OPENING
    yield "\n@dataclass(kw_only=True, eq=False, repr=False)\nclass VectorizerParameters:"
    for name, group in VECTORIZER.items():
        default = "all" if name == "word_rules" else getattr(group(), name)
        declaration = f"{name}: {type_of(group, name)} = {default!r}"
        yield field(declaration, meaning(group, name))
    yield field("tokenizer: Tokenizer | None = None", TOKENIZER)
    yield "\n\nclass ReadOptions(TypedDict, total=False):"
    for name in options_of(Input):
        yield field(f"{name}: {type_of(Input, name)}", meaning(Input, name))
    yield '\n\nVECTORIZER_HELP = """'
    yield from (wrapped(f"{n}: {meaning(group, n)}", 8) for n, group in VECTORIZER.items())
    yield f'    tokenizer: {TOKENIZER}\n"""\nREAD_HELP = """'
    yield from (wrapped(f"{name}: {meaning(Input, name)}", 8) for name in options_of(Input))
    yield '"""'


if __name__ == "__main__":
    print("\n".join(lines()))
