"""GET requests to one FHIR server and to nowhere else, with failures told without their URLs."""

import asyncio
import copy
import logging
import time
from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Self
from urllib.parse import quote, unquote, urlencode, urljoin, urlsplit

import httpx
import orjson

from chartside_agent.errors import (
    BadInput,
    PartFailed,
    PartMisbehaved,
    PartTimedOut,
    PartUnreachable,
    TokenRejected,
)
from chartside_agent.fhir.source import Resource
from chartside_agent.fhir.tally import Tally, outcome_of

CONCURRENT_REQUESTS = 8
MOST_REDIRECTS = 3

_HEADERS = {"Accept": "application/fhir+json", "Prefer": "handling=strict"}

# httpx logs each URL and httpcore each reply's headers. Ours name patients; other clients' are left alone.
_requesting = ContextVar("requesting", default=False)
for _logger in ("httpx", "httpcore.http11", "httpcore.http2"):
    logging.getLogger(_logger).addFilter(lambda record: not _requesting.get())


@dataclass(frozen=True)
class Reply:
    status: int
    body: Resource
    """Empty unless the server sent a JSON object."""

    def expect(self, resource_type: str, doing: str) -> Resource:
        """The body, if the request succeeded and it is of this type."""
        if self.status == 200 and self.body.get("resourceType") == resource_type:
            return self.body
        raise self._failure(resource_type, doing)

    def _failure(self, resource_type: str, doing: str) -> PartFailed:
        # The server's own words are left out: they tend to repeat the patient's id.
        said = f"The FHIR server replied {self.status} to {doing}"
        match self.status:
            case 200:
                return PartMisbehaved("fhir", f"{said}, but not with a {resource_type}. Check the base URL.")
            case 401 | 403:
                return PartMisbehaved("fhir", f"{said}. Check Chartside's credentials and their scopes.")
            case 404:
                return PartMisbehaved("fhir", f"{said}. Check the base URL.")
            case 429 | 502 | 503:
                return PartUnreachable("fhir", f"{said}: it is busy or down. Try again shortly.")
            case 408 | 504:
                return PartTimedOut("fhir", f"{said}: it ran out of time. Try again shortly.")
        return PartMisbehaved("fhir", f"{said}. Its own log should say why.")


class Connection:
    def __init__(
        self,
        base_url: str,
        auth: httpx.Auth | None,
        transport: httpx.AsyncBaseTransport | None,
        timeout: float,
    ) -> None:
        self._base = _checked_base(base_url)
        self._root = self._base.raw_path.decode().rstrip("/")
        self._timeout = timeout
        self._turns = asyncio.Semaphore(CONCURRENT_REQUESTS)
        # A proxy named in the environment is not trusted with patient data.
        self._http = httpx.AsyncClient(
            auth=auth,
            transport=transport,
            headers=_HEADERS,
            timeout=httpx.Timeout(None, connect=min(timeout, 5)),
            trust_env=False,
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        )
        self.tally = Tally()
        self.holder: str | None = None

    def as_holder_of(self, token: str) -> Self:
        theirs = copy.copy(self)
        theirs.holder = token
        return theirs

    async def close(self) -> None:
        await self._http.aclose()

    def url(self, path: str, query: Mapping[str, str] | None = None) -> httpx.URL:
        """The URL of a path whose segments the caller has checked."""
        suffix = f"?{urlencode(query, quote_via=quote, safe=',')}" if query else ""
        return self._base.copy_with(raw_path=f"{self._root}/{path}{suffix}".encode())

    def is_base(self, text: str) -> bool:
        try:
            url = httpx.URL(text)
        except httpx.InvalidURL:
            return False
        return self._holds(url) and url.path.rstrip("/") == self._base.path.rstrip("/")

    def rebased(self, link: str, page: httpx.URL, resource_type: str) -> httpx.URL:
        """A next link, moved onto the base. Behind a proxy, servers name hosts and paths of their own."""
        parts = urlsplit(link)  # httpx would reject the `:443:443` that some proxies write
        path = parts.path if parts.netloc else urljoin(page.raw_path.decode().partition("?")[0], parts.path)
        # A base with no path holds every path, so then only the host tells whose path this is.
        comparable = self._root or parts.netloc in ("", self._base.netloc.decode())
        if not (comparable and f"{path}/".startswith(f"{self._root}/")):
            _, found, rest = f"{path}/".partition(f"/{resource_type}/")
            # HAPI pages from the base itself, with no type in the path.
            path = self._root + (found + rest).removesuffix("/")
        url = httpx.URL(f"{self._base.scheme}://{self._base.netloc.decode()}{path}?{parts.query}".rstrip("?"))
        if not self._holds(url):
            raise ValueError("the link leads out of the base")
        return url

    def _holds(self, url: httpx.URL) -> bool:
        path = url.raw_path.decode().partition("?")[0]
        return (
            (url.scheme, url.netloc) == (self._base.scheme, self._base.netloc)
            and f"{path}/".startswith(f"{self._root}/")
            and ".." not in unquote(path).split("/")
        )

    async def get(self, url: httpx.URL) -> Reply:
        for _ in range(MOST_REDIRECTS + 1):
            response = await self._send(url)
            if response.status_code == 401 and self.holder is not None:
                raise TokenRejected("The FHIR server does not accept your token. Sign in again.")
            if response.next_request is None:
                return Reply(response.status_code, _json_object(response.content))
            url = response.next_request.url
            if not self._holds(url):
                raise PartMisbehaved(
                    "fhir", "The FHIR server redirected outside its base URL. Check the URL and credentials."
                )
        raise PartMisbehaved("fhir", "The FHIR server redirects without end. Check the base URL.")

    async def _attempt(self, url: httpx.URL) -> httpx.Response:
        started = time.monotonic()
        if self.holder is None:
            response = await self._http.get(url)
        else:
            response = await self._http.get(
                url, auth=httpx.Auth(), headers={"Authorization": f"Bearer {self.holder}"}
            )
        self.tally.requests[outcome_of(response.status_code)] += 1
        self.tally.seconds += time.monotonic() - started
        return response

    async def _send(self, url: httpx.URL) -> httpx.Response:
        server = f"The FHIR server at {self._base.netloc.decode()}"
        token = _requesting.set(True)
        try:
            async with self._turns, asyncio.timeout(self._timeout):
                try:
                    return await self._attempt(url)
                except (httpx.RemoteProtocolError, httpx.ReadError):
                    # A server may close an idle connection just as it is reused.
                    return await self._attempt(url)
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            cause = "its certificate is not trusted" if "CERTIFICATE" in str(error) else "no connection"
            raise PartUnreachable(
                "fhir", f"{server} can't be reached: {cause}. Check the URL, and that it is running."
            ) from None
        except (TimeoutError, httpx.TimeoutException):
            raise PartTimedOut("fhir", f"{server} did not reply within {self._timeout:g} s.") from None
        except httpx.NetworkError:
            raise PartUnreachable("fhir", f"{server} dropped the connection. Try again shortly.") from None
        except (httpx.HTTPError, httpx.InvalidURL):
            raise PartMisbehaved("fhir", f"{server} sent a reply that is cut short or unreadable.") from None
        finally:
            _requesting.reset(token)


def _checked_base(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text.strip())
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or url.query or url.fragment or url.userinfo:
        raise BadInput(
            "The FHIR base URL must look like https://host/path, with no query and no password in it."
        )
    return url


def _json_object(content: bytes) -> Resource:
    try:
        body = orjson.loads(content.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError:
        return {}
    return body if isinstance(body, dict) else {}
