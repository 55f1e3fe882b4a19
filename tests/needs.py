"""Marks for tests that need more than the development requirements. In CI they fail instead of skipping."""

import importlib.util
import os
import shutil

import pytest


def _needs(name, present):
    return pytest.mark.skipif(not present and not os.environ.get("CI"), reason=f"{name} is not installed")


def needs_program(name):
    return _needs(name, shutil.which(name))


def needs_module(name):
    return _needs(name, importlib.util.find_spec(name))
