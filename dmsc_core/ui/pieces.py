"""The former name of `components`, until every page imports that."""

from dmsc_core.ui.components import *  # noqa: F403
