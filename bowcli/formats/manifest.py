"""The file that makes a folder of shards one matrix. It is written last."""

import os
from contextlib import suppress

from msgspec import Struct

from bowcli.errors import DataError
from bowcli.formats.npz import Description
from bowcli.formats.signatures import HEAD, own_output
from bowcli.formats.text import read_bytes
from bowcli.settings.locations import inside, is_url
lazy from bowcli.formats.remote import Missing

MANIFEST = "manifest.json"
FORMAT, SHARD_FORMAT = "bowcli.shards", "bowcli.shard"


class Shard(Struct):
    file: str
    rows: int
    values: int
    size: int  # in bytes
    checksum: int  # of its members' checksums


class Member(Struct):
    """A file that a one-file matrix would have inside it, such as its vocabulary."""

    file: str
    checksum: int


class Manifest(Struct, kw_only=True):
    format: str
    version: int
    shape: tuple[int, int]
    dtype: str
    matrix: Description
    members: list[Member]
    shards: list[Shard]


def manifest_in(folder: str) -> str | None:
    """The path of the folder's manifest, if it has one that bowcli wrote."""
    path = inside(folder, MANIFEST)
    passed_over: type[DataError] = DataError  # an unreadable file is reported when it is an input
    if is_url(path):
        passed_over = Missing
    elif not os.path.isfile(path):
        return None
    with suppress(passed_over):
        if own_output(read_bytes(path, HEAD)) == "shards":
            return path
    return None
