"""An output at a URL. It is uploaded under a hidden name, and renamed with the other outputs."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from tempfile import NamedTemporaryFile
from typing import BinaryIO, cast

from bowcli.errors import DataError, UsageError
from bowcli.formats import remote
from bowcli.formats.staging import Destination, failure_named
from bowcli.settings.locations import is_web, shown


class Upload(Destination):
    """A web server cannot rename a file, so it is sent nothing until the run has succeeded."""

    def __init__(self, url: str) -> None:
        self.path, self.name, self.final = url, shown(url), url
        if re.match(r"[^:]+://.*::", url) and not is_web(url):
            raise UsageError(f"{self.name}: an output cannot go into an archive.")
        name = self.name.rpartition("/")[2]
        hidden = f".bowcli-{os.urandom(6).hex()}.tmp"
        self.temporary: str = f"/{hidden}".join(url.rsplit(f"/{name}", 1))
        self._is_uploaded, self._local = False, ExitStack()

    def open_file(self, temporary: str) -> None:
        remote.check_reachable(self.final)

    @property
    def is_terminal(self) -> bool:
        return False

    @contextmanager
    def writing(self) -> Iterator[BinaryIO]:
        with failure_named(self.path):
            self._copy = self._local.enter_context(NamedTemporaryFile(prefix="bowcli-"))  # noqa: SIM115
            yield cast(BinaryIO, self._copy)
            self._copy.flush()
        if not is_web(self.final):
            self._is_uploaded = True
            try:
                remote.upload(self._copy.name, self.temporary)
            except DataError as error:
                raise DataError(str(error).replace(shown(self.temporary), self.name)) from None

    def rename(self) -> None:
        if is_web(self.final):
            remote.upload(self._copy.name, self.final)
        else:
            remote.copy([self.temporary], [self.final])

    def discard(self) -> None:
        self._local.close()
        if self._is_uploaded:
            with suppress(DataError):
                remote.remove([self.temporary])
