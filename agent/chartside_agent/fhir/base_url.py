"""A FHIR server's base URL: the only place that requests, and so credentials, may go."""

import re
from collections.abc import Mapping
from urllib.parse import quote, unquote, urlencode, urljoin, urlsplit

import httpx

from chartside_agent.errors import BadInput


class BaseUrl:
    def __init__(self, text: str) -> None:
        try:
            url = httpx.URL(text.strip())
        except httpx.InvalidURL:
            url = httpx.URL()
        if url.scheme not in ("http", "https") or not url.host or url.query or url.fragment or url.userinfo:
            raise BadInput(
                "The FHIR base URL must look like https://host/path, with no query and no password in it."
            )
        self._url = url
        self._root = url.raw_path.decode().rstrip("/")
        self.host = url.netloc.decode()
        """All that an error may quote: a path can be a secret."""
        self.is_secure = url.scheme == "https"

    def url(self, path: str, query: Mapping[str, str] | None = None) -> httpx.URL:
        """The URL of a path whose segments the caller has checked."""
        suffix = f"?{urlencode(query, quote_via=quote, safe=',')}" if query else ""
        return self._url.copy_with(raw_path=f"{self._root}/{path}{suffix}".encode())

    def is_base(self, text: str) -> bool:
        try:
            url = httpx.URL(text)
        except httpx.InvalidURL:
            return False
        return self.holds(url) and url.path.rstrip("/") == self._url.path.rstrip("/")

    def rebased(self, link: str, page: httpx.URL, resource_type: str) -> httpx.URL:
        """A next link, moved onto the base. Behind a proxy, servers name hosts and paths of their own."""
        parts = urlsplit(link)  # httpx would reject the `:443:443` that some proxies write
        path = parts.path if parts.netloc else urljoin(page.raw_path.decode().partition("?")[0], parts.path)
        # A base with no path holds every path, so then only the host tells whose path this is.
        comparable = self._root or parts.netloc in ("", self._url.netloc.decode())
        if not (comparable and f"{path}/".startswith(f"{self._root}/")):
            _, found, rest = f"{path}/".partition(f"/{resource_type}/")
            # HAPI pages from the base itself, with no type in the path.
            path = self._root + (found + rest).removesuffix("/")
        url = httpx.URL(f"{self._url.scheme}://{self._url.netloc.decode()}{path}?{parts.query}".rstrip("?"))
        if not self.holds(url):
            raise ValueError("the link leads out of the base")
        return url

    def holds(self, url: httpx.URL) -> bool:
        path = url.raw_path.decode().partition("?")[0]
        return (
            (url.scheme, url.netloc) == (self._url.scheme, self._url.netloc)
            and f"{path}/".startswith(f"{self._root}/")
            and not url.userinfo
            # Some servers take `..;` and a backslash for steps in a path too.
            and ".." not in re.split(r"[/\\;]", unquote(path))
        )
