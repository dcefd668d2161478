"""Tests of an extra skip without it, except in CI."""

import os
from importlib import import_module
from importlib.util import find_spec

import pytest


def extra(name):
    if not find_spec(name):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{name} is not installed")
    return import_module(name)
