"""Every setting, read once from flags, `CHARTSIDE_*` variables and the files that hold secrets."""

import hashlib
import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from chartside_agent.errors import BadInput

PREFIX = "CHARTSIDE_"
SECRETS = (
    "fhir_token", "model_api_key", "judge_api_key", "sandbox_token",
    "store_url", "store_keys", "api_keys", "certifier_keys", "api_key",
)  # fmt: skip
"""Each can also come from the file that `CHARTSIDE_<NAME>_FILE` names. None is a flag, which `ps` shows."""
_SOURCES = ("fhir", "data", "url")


def _http_url(text: str) -> str:
    try:
        url = urlsplit(text)
        well_formed = url.scheme in {"http", "https"} and url.hostname and url.port != 0
    except ValueError:
        well_formed = False
    if not well_formed or re.search(r"\s", text):
        raise ValueError("must be a URL that starts with http:// or https://")
    if url.username or url.password or url.query or url.fragment:
        raise ValueError("must be a base URL, with no password, query or fragment")
    return text.rstrip("/")


def _existing(path: Path) -> Path:
    path = path.expanduser()
    if not path.exists():
        raise ValueError(f"{path} does not exist")
    return path


def _one_word(secret: SecretStr) -> SecretStr:
    """An HTTP client would refuse anything else, in an error that quotes the header."""
    word = secret.get_secret_value().strip()
    if not re.fullmatch(r"[!-~]+", word):
        raise ValueError("must be one word of printable ASCII, without the word Bearer")
    return SecretStr(word)


def _digests(value: object) -> object:
    if not isinstance(value, str):
        return value
    digests = value.lower().replace(",", " ").split()
    if not all(re.fullmatch(r"[0-9a-f]{64}", digest) for digest in digests):
        raise ValueError("must hold the SHA-256 digests of the keys (64 hex digits each), not the keys")
    if hashlib.sha256().hexdigest() in digests:
        raise ValueError("holds the digest of an empty key; make the key first")
    return digests


def _redis_url(secret: SecretStr) -> SecretStr:
    text = secret.get_secret_value().strip()
    try:
        url = urlsplit(text)
        on_a_host = url.scheme in {"redis", "rediss"} and url.hostname and url.port != 0
        well_formed = on_a_host or (url.scheme == "unix" and url.path)
    except ValueError:
        well_formed = False
    if not well_formed or re.search(r"\s", text):
        raise ValueError("must look like redis://:PASSWORD@HOST:6379/0, or start with rediss:// or unix://")
    return SecretStr(text)


def _store_keys(value: object) -> object:
    if not isinstance(value, str):
        return value
    keys = value.replace(",", " ").split()
    if not all(re.fullmatch(r"[0-9a-fA-F]{64}", key) for key in keys):
        raise ValueError("must hold keys of 64 hex digits each, such as `openssl rand -hex 32` makes")
    return keys


def _share(value: object) -> object:
    """0.77 or 77%."""
    text = str(value).strip()
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = -1
    if not 0 <= share <= 1:
        raise ValueError("must be a share from 0 to 1, such as 0.05, or a percentage, such as 5%")
    return share


Url = Annotated[str, AfterValidator(_http_url)]
ExistingPath = Annotated[Path, AfterValidator(_existing)]
Secret = Annotated[SecretStr, AfterValidator(_one_word)]
Digests = Annotated[frozenset[str], NoDecode, BeforeValidator(_digests)]
Share = Annotated[float, BeforeValidator(_share)]


class Settings(BaseSettings):
    """docs/service.md says what each one means."""

    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    fhir: Url | None = None
    fhir_token: Secret | None = None
    data: ExistingPath | None = None
    profile: str | None = None

    model_url: Url | None = None
    model: str | None = None
    model_api_key: Secret | None = None
    model_tuned: bool = False
    model_thinking: bool | None = None
    base_model: ExistingPath | None = None
    adapter: ExistingPath | None = None
    served_weights: ExistingPath | None = None

    benchmarks: Path | None = None
    benchmark_fhir: Url | None = None
    sentinels: ExistingPath | None = None
    judge_url: Url | None = None
    judge_model: str | None = None
    judge_api_key: Secret | None = None

    min_accuracy: Share = 0.77
    max_wrong: Share = 0.05
    max_seconds: float = Field(30, gt=0, le=3600)
    max_errors: Share = 0.02
    baseline: str | None = None
    regression_p: Share = 0.01
    max_drift: Share = 0.02
    survey_charts: int = Field(10, ge=0, le=1000)
    certificate_hours: float = Field(48, gt=0, le=24 * 366)
    report_days: float = Field(30, ge=1, le=3660)
    uncertified: Literal["warn", "refuse"] = "warn"

    store_url: Annotated[SecretStr, AfterValidator(_redis_url)] | None = None
    store_keys: Annotated[tuple[SecretStr, ...], NoDecode, BeforeValidator(_store_keys)] = ()
    worker: bool = True
    worker_lease_seconds: float = Field(60, ge=1, le=600)

    sandbox_url: str | None = None
    sandbox_token: Secret | None = None
    allow_no_outer_wall: bool = False

    host: str = Field("127.0.0.1", min_length=1)
    port: int = Field(8000, ge=0, le=65535)
    api_keys: Digests = frozenset()
    certifier_keys: Digests = frozenset()
    no_auth: bool = False

    url: Url | None = None
    api_key: Secret | None = None

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if self.fhir and self.data:
            raise ValueError("Give --fhir or --data, not both.")
        if self.model and not self.model_url:
            raise ValueError("--model names a model on a server. Give that server's --model-url too.")
        if self.model_url and self.adapter and not self.model:
            raise ValueError(
                f"With --model-url, have the server load the adapter in {PREFIX}ADAPTER, "
                "and give the name that it has there in --model."
            )
        if self.judge_model and not self.judge_url:
            raise ValueError(f"{PREFIX}JUDGE_MODEL names a model on a server. Set {PREFIX}JUDGE_URL too.")
        if self.served_weights and not self.model_url:
            raise ValueError(
                f"{PREFIX}SERVED_WEIGHTS names the files behind --model-url. "
                f"For the embedded model, set {PREFIX}BASE_MODEL."
            )
        if self.store_url and not self.store_keys:
            raise ValueError(
                f"{PREFIX}STORE_URL needs {PREFIX}STORE_KEYS, to encrypt what is stored. "
                "Make a key with `openssl rand -hex 32`, and keep it."
            )
        if not self.worker and not self.store_url:
            raise ValueError(f"A worker in another process needs a store to share: set {PREFIX}STORE_URL.")
        if self.sandbox_url and not self.sandbox_token:
            raise ValueError(f"{PREFIX}SANDBOX_URL needs {PREFIX}SANDBOX_TOKEN.")
        return self


def load_settings(**flags: object) -> Settings:
    """The settings, with each flag that is not None in place of its variable."""
    flags = {name: value for name, value in flags.items() if value is not None}
    values: dict[str, Any] = {**_secrets_from_files(), **flags}
    if flags.keys() & _SOURCES:
        # A source on the command line replaces any kind of source in the environment.
        values = dict.fromkeys(_SOURCES) | values
    try:
        return Settings(**values)
    except ValidationError as error:
        # Not str(error): it quotes the values, secrets included.
        faults = []
        for fault in error.errors():
            message = fault["msg"].removeprefix("Value error, ")
            if fault["loc"]:
                name = str(fault["loc"][0])
                origin = f"--{name.replace('_', '-')}" if name in flags else PREFIX + name.upper()
                message = f"{origin}: {message}."
            faults.append(message)
        raise BadInput("\n".join(faults)) from None


def _secrets_from_files() -> dict[str, str]:
    secrets = {}
    for name in SECRETS:
        variable = PREFIX + name.upper()
        if not (path := os.environ.get(f"{variable}_FILE")):
            continue
        if os.environ.get(variable):
            raise BadInput(f"Set {variable} or {variable}_FILE, not both.")
        try:
            secrets[name] = Path(path).expanduser().read_text(encoding="utf-8-sig").strip()
        except OSError as error:
            raise BadInput(f"{variable}_FILE: can't read {path}: {error.strerror}.") from None
        except UnicodeDecodeError:
            raise BadInput(f"{variable}_FILE: {path} is not UTF-8 text.") from None
        if not secrets[name]:
            raise BadInput(f"{variable}_FILE: {path} is empty.")
    return secrets
