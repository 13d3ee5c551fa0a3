import subprocess
import sys

import pytest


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


@pytest.mark.parametrize("library", ["torch"])
def test_the_dashboard_starts_without(library):
    code = f"""
import importlib, pkgutil, sys
from dmsc_core.ui import server, shell, views
for view in pkgutil.iter_modules(views.__path__):
    if view.name not in ("reviews_page", "terms_page"):
        importlib.import_module("dmsc_core.ui.views." + view.name)
print("{library}" in sys.modules)
"""
    assert printed(code) == "False\n"
