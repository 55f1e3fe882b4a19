"""The private key that Chartside is registered under.

https://hl7.org/fhir/smart-app-launch/client-confidential-asymmetric.html
"""

import json
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import ECKey, RSAKey

from chartside_agent.errors import BadInput


@dataclass(frozen=True)
class SigningKey:
    key: RSAKey | ECKey = field(repr=False)
    kid: str

    @classmethod
    def read(cls, text: str, kid: str | None = None) -> Self:
        for kind in (RSAKey, ECKey):
            with (
                suppress(JoseError, ValueError, TypeError, KeyError),
                warnings.catch_warnings(action="ignore"),
            ):
                key = kind.import_key(json.loads(text) if text.lstrip().startswith("{") else text.encode())
                fit = key.curve_name == "P-384" if isinstance(key, ECKey) else key.public_key.key_size >= 2048
                if key.is_private and fit:
                    return cls(key, kid or key.kid or key.thumbprint())
        raise BadInput(
            "CHARTSIDE_FHIR_PRIVATE_KEY must be one private key with no passphrase, as PEM or a JWK: "
            "RSA of 2048 bits or more, or EC on P-384."
        )

    def sign(self, claims: dict[str, object]) -> str:
        algorithm = "ES384" if isinstance(self.key, ECKey) else "RS384"
        header = {"alg": algorithm, "kid": self.kid, "typ": "JWT"}
        try:
            return jwt.encode(header, claims, self.key, algorithms=[algorithm])
        except JoseError:
            raise BadInput(
                f"CHARTSIDE_FHIR_PRIVATE_KEY is not marked for signing with {algorithm}."
            ) from None
