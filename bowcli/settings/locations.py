"""Tells URLs from paths, and keeps a URL's credentials out of all that is shown or saved."""

import re

from bowcli.settings.values import LOCAL_SCHEME, text


class Child(str):
    """A file below a URL. Its own name is never parsed, so it may hold `?` or `::`."""

    folder: str
    name: str


def is_url(path: str) -> bool:
    return "://" in path and bool(re.match(r"([a-z][\w+.-]*::)*[a-zA-Z][\w+.-]+://", path))


def is_web(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def inside(folder: str, name: str) -> str:
    if not is_url(folder):
        return f"{folder.rstrip('/')}/{name}"
    if isinstance(folder, Child):
        return inside(folder.folder, f"{folder.name}/{name}")
    child = Child(f"{folder}/{name}")
    child.folder, child.name = folder, name
    return child


def folder_of(path: str, name: str) -> str:
    """The folder of the file at `path`, whose own name is `name`."""
    if isinstance(path, Child):
        return path.folder
    return "".join(path.rsplit(name, 1)) or "."


def shown(path: str) -> str:
    """A path as text, or a URL without its user, password and query.

    A chain such as zip://docs/a.txt::s3://bucket/b.zip reads as s3://bucket/b.zip/docs/a.txt.
    """
    if isinstance(path, Child):
        return f"{shown(path.folder).rstrip('/')}/{text(path.name)}"
    if not is_url(path):
        return text(path)
    *inner, outer = map(without_credentials, _links(text(path)))
    return "/".join([outer, *(link.partition("://")[2] for link in inner[::-1] if "://" in link)])


def on_disk(url: str) -> str | None:
    """The local file or folder that a URL leads into, if it does."""
    outer = re.sub(LOCAL_SCHEME, "", _links(url.folder if isinstance(url, Child) else url)[-1])
    return None if is_url(outer) else outer


def _links(url: str) -> list[str]:
    return [url] if is_web(url) else url.split("::")


def without_credentials(link: str) -> str:
    scheme, sign, rest = link.partition("://")
    # A password may hold / or ?, so after a colon that opens no port, all up to the last @ goes.
    rest = re.sub(r"(?s)\A([^/?]*@|[^/@:\[]*:(?!\d*([/?]|\Z)).*@)", "", rest)
    # In an object store, a question mark can also be part of a name.
    return scheme + sign + re.split(r"[?#]" if is_web(link) else r"\?[\w.-]+=", rest)[0]
