"""Hooks for schemathesis. Two cases in three get a real id or patient, so that they get past the 404."""

import itertools
import os

import schemathesis

_real = itertools.cycle([True, True, False])


@schemathesis.hook
def before_call(context, case, kwargs):
    if not next(_real):
        return
    if "id" in (case.path_parameters or {}):
        case.path_parameters["id"] = os.environ["ANSWER" if "answers" in case.path else "RUN"]
    elif isinstance(case.body, dict) and "patient" in case.body:
        follows = {"follows": os.environ["ANSWER"]} if case.body.get("follows") else {}
        case.body = case.body | {"patient": os.environ["PATIENT"]} | follows
