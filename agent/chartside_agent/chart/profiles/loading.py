"""Loads a site profile however an editor saved it, and names the key and line of any fault."""

import codecs
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import yaml
from pydantic import ValidationError
from rapidfuzz.process import extractOne

from chartside_agent.chart.profiles.schema import Profile, matches
from chartside_agent.errors import BadInput
from chartside_agent.fhir.source import Resource

DEFAULT = "us-core"
SHIPPED = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.yaml"))}
_INHERITED = ("time_zone", "date_order", "shifted_dates", "drug_name_systems")
_KEYS = [key for key in Profile.model_fields if key != "base"]
# Word processors and web pages put these in place of spaces and quotes.
_TYPOGRAPHY = str.maketrans("\u00a0\u2018\u2019\u201c\u201d", " ''\"\"", "\u200b\ufeff")


def load_profile(name_or_path: str) -> Profile:
    return _shipped(name_or_path) if name_or_path in SHIPPED else _load(Path(name_or_path).expanduser(), ())


def detect_profile(patient: Resource) -> Profile:
    profiles = map(_shipped, SHIPPED)
    return next((profile for profile in profiles if matches(patient, profile.detect)), _shipped(DEFAULT))


@cache
def _shipped(name: str) -> Profile:
    return _load(SHIPPED[name], ())


def _load(path: Path, extended_by: tuple[Path, ...]) -> Profile:
    root = _parse(path)
    given = _plain(root, path)
    if not isinstance(given, dict):
        raise BadInput(f"{path}, line 1: a profile is a mapping of keys, beginning with `format: 1`.")
    if unknown := next((key for key in given if key not in _KEYS), None):
        nearest = extractOne(unknown, _KEYS, score_cutoff=75)
        cure = f"did you mean {nearest[0]}?" if nearest else f"the keys are {', '.join(_KEYS)}."
        raise _fault(path, root, [unknown], f"is not a key of a profile; {cure}")
    if given.get("format") != "1":
        raise _fault(path, root, ["format"], "must be 1, the only format that this release reads.")
    try:
        profile = Profile.model_validate({"name": path.stem, **given, "format": 1})
    except ValidationError as error:
        fault = error.errors()[0]
        raise _fault(path, root, fault["loc"], fault["msg"].removeprefix("Value error, ") + ".") from None
    if path == SHIPPED[DEFAULT]:
        return profile
    extends = profile.extends or DEFAULT
    base_path = SHIPPED.get(extends) or (path.parent / extends).resolve()
    if base_path in extended_by or not base_path.is_file():
        cure = f"must be {', '.join(SHIPPED)}, or the path of a profile that doesn't extend this one."
        raise _fault(path, root, ["extends"], cure)
    base = _shipped(extends) if extends in SHIPPED else _load(base_path, (*extended_by, path.resolve()))
    inherited = {key: getattr(base, key) for key in _INHERITED if key not in given}
    profile = profile.model_copy(update={**inherited, "base": base})
    try:
        profile.names  # noqa: B018 - built now, so that a fault stops start-up and not a question
    except (BadInput, ValueError) as error:
        raise _fault(path, root, ["lexicon"], str(error)) from None
    return profile


def _parse(path: Path) -> yaml.Node:
    try:
        source = _decode(path.read_bytes())
    except OSError as error:
        cure = f"Give one of {', '.join(SHIPPED)}, or the path of a YAML file."
        raise BadInput(f"Can't read the profile {path}: {error.strerror}. {cure}") from None
    source = "\n".join(line.expandtabs(4) for line in source.translate(_TYPOGRAPHY).splitlines())
    try:
        root = yaml.compose(source.rstrip("\x1a"), Loader=yaml.BaseLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", "it holds a character that YAML forbids")
        raise BadInput(f"{path}, line {mark.line + 1 if mark else 1}: not valid YAML: {problem}.") from None
    if not isinstance(root, yaml.Node):
        raise BadInput(f"{path} is empty. A profile begins with `format: 1`.")
    return root


def _decode(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def _plain(node: yaml.Node, path: Path, depth: int = 0) -> object:
    """Every scalar stays text, so that the code 0123 and the alias NO are not read as 83 and false."""
    if depth > 8:
        raise BadInput(f"{path}, line {node.start_mark.line + 1}: nested deeper than any profile's key.")
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, path, depth + 1) for item in node.value]
    if not isinstance(node, yaml.MappingNode):
        return node.value
    mapping: dict[str, object] = {}
    for key, value in node.value:
        if str(key.value) in mapping:
            raise BadInput(f"{path}, line {key.start_mark.line + 1}: {key.value} appears twice; merge them.")
        if value.value != "" or depth > 0:  # a section with nothing in it is as good as absent
            mapping[str(key.value)] = _plain(value, path, depth + 1)
    return mapping


def _fault(path: Path, root: yaml.Node, keys: Sequence[str | int], problem: str) -> BadInput:
    node, line = root, root.start_mark.line
    for key in keys:
        if isinstance(node, yaml.MappingNode):
            for name, child in node.value:
                if name.value == key:
                    node, line = child, name.start_mark.line
        elif isinstance(node, yaml.SequenceNode) and isinstance(key, int):
            node = node.value[key]
            line = node.start_mark.line
    dotted = ".".join(str(key) for key in keys if key != "[key]")
    return BadInput(f"{path}, line {line + 1}: {dotted}: {problem}")
