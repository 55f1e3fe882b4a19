"""Stops a program from improvising a risk score or a derived value that no tested code computes."""

import re

# Model-written. A chart that records one of these can still be asked for it, by name.
_DERIVED = re.compile(
    r"\b((?<!at )baseline|nihss|news2|grace score|heart score|perc|blatchford|creatinine clearance"
    r"|crcl|cockcroft|cha2?ds2?[- ]?vasc|chads2?|has-?bled|meld|child[- ]pugh"
    r"|q?sofa|apache|wells|curb-?65|timi|ascvd|framingham|fena|winter'?s formula|p/f ratio"
    r"|corrected (?:calcium|sodium|qt)|(?:ideal|adjusted) body weight|(?:free )?water deficit|osmolar gap)\b",
    re.IGNORECASE,
)


def improvises(question: str, program: str) -> bool:
    """The question names a derived value, and the program doesn't look that value up."""
    looked_up = " ".join(re.findall(r"""(?<=[(,])\s*["']([^"']*)["']""", program)).casefold()
    return any(term.casefold() not in looked_up for term in _DERIVED.findall(question))
