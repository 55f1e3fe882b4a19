"""A pod's token and certificate, kept up with their files."""

import asyncio
import hmac
import logging
import ssl
from pathlib import Path
from typing import NoReturn

from chartside_sandbox.network import digest

log = logging.getLogger(__name__)

MIN_TOKEN_CHARACTERS = 16
_LOOK_SECONDS = 1


class BadCredentials(Exception):
    """The message names the flag and the cure, and quotes nothing of the file."""


class Credentials:
    def __init__(self, token_file: Path, certificate_and_key: tuple[Path, Path] | None) -> None:
        self._token_file = token_file
        self._pair = certificate_and_key
        self._seen = self._contents()
        self._token, self.tls = self._load()
        # Clients keep the old token until they restart.
        self._first_token = self._token

    def admits(self, offered: bytes) -> bool:
        return hmac.compare_digest(offered, self._token) | hmac.compare_digest(offered, self._first_token)

    async def follow(self) -> NoReturn:
        """Compares contents, as Kubernetes renews a Secret by swapping a link."""
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            if (contents := self._contents()) == self._seen:
                continue
            self._seen = contents
            try:
                self._token, self.tls = self._load()
            except BadCredentials as error:
                log.warning("The credentials changed, and the old ones stay in use: %s", error)
            else:
                log.info("The credentials changed, and the new ones are in use.")

    def _contents(self) -> list[bytes] | None:
        try:
            return [path.read_bytes() for path in (self._token_file, *(self._pair or ()))]
        except OSError:
            return None

    def _load(self) -> tuple[bytes, ssl.SSLContext | None]:
        return _token_in(self._token_file), _context(*self._pair) if self._pair else None


def _token_in(path: Path) -> bytes:
    try:
        token = path.read_text(encoding="utf-8-sig").strip()
    except OSError as error:
        raise BadCredentials(f"--token-file could not be read: {error}") from None
    except UnicodeError:
        raise BadCredentials("--token-file could not be read as UTF-8 text") from None
    if len(token) < MIN_TOKEN_CHARACTERS:
        raise BadCredentials(
            f"the token needs {MIN_TOKEN_CHARACTERS} characters or more: try `openssl rand -hex 32`"
        )
    return digest(token)


def _context(certificate: Path, key: Path) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.num_tickets = 0  # no client resumes a session
    try:
        context.load_cert_chain(certificate, key, password=b"")  # or OpenSSL would ask at the terminal
    except OSError as error:
        raise BadCredentials(
            f"--cert-file and --key-file must be a certificate and its unencrypted key, in PEM: {error}"
        ) from None
    return context
