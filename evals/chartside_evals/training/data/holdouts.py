"""Decides what is kept out of training, so that it can measure how well a model generalises."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass

from chartside_agent.errors import BadInput
from chartside_evals.dataset import Case
from chartside_evals.training.data.programs import find_combinations, parse_chains

HELD_OUT_COMBINATIONS = (
    ("labs", "without"),
    ("cultures", "several"),
    ("dispensed", "first"),
    ("home_meds", "without"),
    ("infusions", "mean"),
    ("reports", "beside"),
    ("reports", "nth"),
    ("icu_stays", "extreme"),
)
"""Pairs of a kind and an operation, as `find_combinations` names them. Each half is trained on alone.

They are pairs that are seldom asked for, since the model is worse at them.
"""


@dataclass(frozen=True)
class Holdouts:
    """Classifies generated examples as fit for training, or held out."""

    everyday_names: frozenset[str]
    """The names that the wordings spell out, such as "K". None is held out, as its kind can't be guessed."""

    def classify(self, programs: Iterable[str], held_out_wording: bool = False) -> frozenset[str]:
        """Return the ways in which an example is held out: "wording", "combination", "name", or none."""
        flags = {"wording"} if held_out_wording else set()
        for program in programs:
            if not find_combinations(program).isdisjoint(HELD_OUT_COMBINATIONS):
                flags.add("combination")
            names = {name.casefold() for chain in parse_chains(program) for name in chain.names}
            if any(map(is_in_held_out_tenth, names - self.everyday_names)):
                flags.add("name")
        return frozenset(flags)


def is_in_held_out_tenth(text: str) -> bool:
    """Return whether the text hashes into the held-out tenth, which is the same for every seed and site."""
    return zlib.crc32(text.encode()) % 10 == 0


def reject_eval_splits(cases: Iterable[Case], description: str) -> None:
    """Raise `BadInput` if any case is of the valid or test split. The error calls them `description`."""
    if splits := {case.annotation.split for case in cases} & {"valid", "test", "diagnose", "report"}:
        raise BadInput(
            f"The {description} are of the {min(splits)} split, which measures nothing once it has been "
            "learned from. Use the train split, or questions of your own."
        )
