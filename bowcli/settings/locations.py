"""Tells URLs from paths, and keeps a URL's credentials out of all that is shown or saved."""

import re

from bowcli.settings.values import text


def is_url(path: str) -> bool:
    return "://" in path and bool(re.match(r"([a-z][\w+.-]*::)*[a-zA-Z][\w+.-]+://", path))


def shown(path: str) -> str:
    """A path as text, or a URL without its user, password and query."""
    return without_credentials(text(path)) if is_url(path) else text(path)


def without_credentials(message: str) -> str:
    message = re.sub(r"://[^/\s]*@|://[^/\s@:]*:(?!\d*[/:])[^\s@]*@", "://", message)
    return re.sub(r"""(://[^\s?]*|://[^?]*?(?=\?[\w.-]+=))\?[^\s'"]*""", _without_query, message)


def _without_query(match: re.Match[str]) -> str:
    """In an object store, a question mark can also be part of a name."""
    is_query = "=" in match[0][len(match[1]) :] or match.string[: match.start()].endswith(WEB)
    return match[1] if is_query else match[0]


WEB = ("http", "https")


def is_web(url: str) -> bool:
    return url.lower().partition("://")[0] in WEB


def inside(folder: str, name: str) -> str:
    """In a chain such as zip://docs::s3://bucket/a.zip, the first URL names the folder."""
    if not is_url(folder):
        return f"{folder.rstrip('/')}/{name}"
    start = folder.index("://") + 3
    end = re.search(r"::|\?[\w.-]+=|\Z", folder[start:])
    assert end is not None
    path, rest = folder[start : start + end.start()], folder[start + end.start() :]
    return folder[:start] + (f"{path.rstrip('/')}/" if path else "") + name + rest
