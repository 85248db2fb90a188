"""Finds the files that describe a published dataset, and are not among its documents."""

import os
import re
from collections.abc import Sequence

from bowcli.corpus.recognition import EXTENSIONS, PROSE_EXTENSIONS, RECORD_EXTENSIONS, extension_of

MARKER = r"_SUCCESS|_(started|committed)_\w+|_(common_)?metadata"
CARD = (
    r"(?i:readme|licen[cs]e|citation|changelog|dataset[-_]card)([-_.][\w.-]*)?(?<!\.csv)(?<!\.tsv)"
    r"(?<!\.jsonl)(?<!\.parquet)|dataset_(infos?|dict)\.json|dataset-metadata\.json|state\.json"
)
_EITHER = re.compile(rf"[/\\](?:({MARKER})|{CARD})\Z")


def cards_among(paths: Sequence[str], names: Sequence[str]) -> set[str]:
    """The paths of markers, and of cards whose folder has record files and no other prose."""
    found = [match for path in paths if (match := _EITHER.search(path, path.rfind(os.sep)))]
    markers = {match.string for match in found if match[1]}
    cards = {match.string for match in found if not match[1]}
    cards.update(filter(_is_loading_script, [path for path in paths if path.endswith(".py")]))
    if not cards:
        return markers
    candidates = markers | cards
    with_records, with_prose = set[str](), set[str]()
    for path, name in zip(paths, names, strict=True):
        if path not in candidates and (extension := extension_of(name)):
            if extension in RECORD_EXTENSIONS or extension == ".arrow":
                _add_folders(path, with_records)
            elif extension in EXTENSIONS or extension in PROSE_EXTENSIONS:
                _add_folders(path, with_prose)
    datasets = with_records - with_prose
    return markers | {path for path in cards if os.path.dirname(path) in datasets}


def _is_loading_script(path: str) -> bool:
    """Hugging Face names a dataset's script after its folder."""
    folder, name = os.path.split(path)
    return name == f"{os.path.basename(folder)}.py"


def _add_folders(path: str, folders: set[str]) -> None:
    while (path := os.path.dirname(path)) not in folders:
        folders.add(path)
