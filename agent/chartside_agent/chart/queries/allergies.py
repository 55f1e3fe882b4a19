"""A question about one allergy is answered beside the whole list."""

import re
from collections.abc import Sequence
from dataclasses import replace

from chartside_agent.chart.queries.naming import Named
from chartside_agent.chart.queries.selection import Selection, listed

_DRUGS_ONLY = re.compile(r"drug|medic|nkda", re.I)
_NOT_DRUGS = re.compile(r"food|latex|environment|nkfa", re.I)


def beside_the_list(selection: Selection, whole: Selection, asked: Sequence[Named]) -> Selection:
    lexicon = whole.chart.profile.names
    allergies = [entry for entry in whole.entries if not entry.denial]
    if unknown := [entry.name for entry in allergies if not lexicon.classify(entry.label, "allergens")]:
        selection = selection.doubt("unclassified", f"The class of {listed(unknown)} is not known.")
    for named in asked:
        is_drug = bool(lexicon.concept(named.term, "drugs"))
        if (
            whole.entries
            and not allergies
            and not any(_denies(e.name, named.term, is_drug) for e in whole.entries)
        ):
            selection = selection.doubt("no_records", f"What is recorded says nothing of {named.term}.")
    return replace(
        selection,
        entries=tuple(entry for entry in selection.entries if not entry.denial),
        backdrop=whole.entries,
    )


def _denies(statement: str, term: str, is_drug: bool) -> bool:
    """ "No known drug allergies" says nothing of latex, nor "no known food allergies" of penicillin."""
    if _DRUGS_ONLY.search(statement):
        return is_drug
    return not _NOT_DRUGS.search(statement) or term.casefold() in statement.casefold()
