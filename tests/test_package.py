import doctest
import importlib
import json
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from dmsc_core.paths import CHECKPOINTS, ROOT


def printed(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout


def test_a_subpackage_never_hides_the_function_of_its_name():
    code = """
from dmsc_core.keywords import akr
import dmsc_core
from dmsc_core import keywords, terms
from dmsc_core.terms import themes
print(*{f.__module__ for f in (keywords, terms, dmsc_core.keywords, dmsc_core.terms)})
"""
    assert printed(code) == "dmsc_core.api\n"


def test_the_shipped_tagger_loads_in_every_spacy_that_may_be_installed():
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    [ours] = [r.specifier for r in map(Requirement, needed) if r.name == "spacy"]
    meta = json.loads((CHECKPOINTS / "tagger/meta.json").read_text())
    assert ours == SpecifierSet(meta["spacy_version"])


def test_the_dashboard_starts_without_torch():
    code = """
import importlib, pkgutil, sys
from dmsc_core import ui
for module in pkgutil.walk_packages(ui.__path__, "dmsc_core.ui."):
    importlib.import_module(module.name)
print("torch" in sys.modules)
"""
    assert printed(code) == "False\n"


def test_a_fixed_model_rates_without_torch():
    code = """
import sys, dmsc_core
print(dmsc_core.analyze(["The staff were rude."]).pred_service[0] <= 2, "torch" in sys.modules)
"""
    assert printed(code) == "True False\n"


@pytest.mark.parametrize("name", ["api", "intake.options", "intake.reviews", "models", "schema"])
def test_the_docstrings_examples_hold(name):
    failed, tried = doctest.testmod(importlib.import_module(f"dmsc_core.{name}"))
    assert tried > failed == 0
