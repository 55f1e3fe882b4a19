"""Whether a deployment is certified, and what that means for an answer."""

from dataclasses import dataclass
from typing import Literal

from chartside_agent.answers import Answer, Certification, Notice
from chartside_agent.errors import ChartsideError

CertificateState = Literal["certified", "uncertified", "lapsed", "failed"]

_WHY_NOT = {
    "uncertified": "This deployment has not been certified.",
    "lapsed": "This deployment's certificate has lapsed.",
    "failed": "This deployment failed certification.",
}


class NotCertified(ChartsideError):
    """The deployment is set to refuse questions while it holds no certificate."""


@dataclass(frozen=True)
class Standing:
    state: CertificateState = "uncertified"
    known: bool = True
    """False when the store or the model could not be asked. The state is then never `certified`."""

    @property
    def caveat(self) -> str | None:
        if not self.known:
            return "This deployment's certificate can't be looked up now."
        return _WHY_NOT.get(self.state)

    def require(self) -> None:
        if self.caveat:
            raise NotCertified(
                f"{self.caveat} It is set to answer only while certified. "
                "Its operator can see why at /readyz, and run `chartside certify`."
            )

    def stamp(self, answer: Answer) -> Answer:
        warnings = [Notice(code="uncertified", text=self.caveat)] if self.caveat else []
        return answer.model_copy(
            update={"certification": Certification(state=self.state), "warnings": answer.warnings + warnings}
        )
