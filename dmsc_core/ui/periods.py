"""The periods that the user chose on the Overview, which every page's trends follow."""

from datetime import date

from dmsc_core.insights import groups
from dmsc_core.insights.scope import DateRange, Filter, Scope, span
from dmsc_core.schema import Reviews
from dmsc_core.ui import state
from dmsc_core.ui.current import Current

MOST_STEPS = 400
BETWEEN, ADDITION = "changed between", "latest addition"


def period_sizes(reviews: Reviews) -> list[str]:
    """Returns the period sizes that give more than one period, and not too many to draw."""
    whole = span(reviews)
    steps = {size: whole.periods(size) for size in groups.sizes_of(reviews) if whole}
    return [size for size, (first, last) in steps.items() if 0 < (last - first).n <= MOST_STEPS]


def _chosen_size(current: Current) -> str | None:
    size = state.get(current.key("period"))
    return size if size in period_sizes(current.reviews) else None


def periods_key(current: Current, chosen: Filter) -> str:
    """Returns where the chosen periods are kept. It changes with the size, dates and reviews."""
    return current.key(f"periods:{_chosen_size(current)}:{chosen.days}:{len(current.reviews)}")


def chosen_days(current: Current, chosen: Filter) -> list[DateRange]:
    return [
        DateRange(*map(date.fromisoformat, ends))
        for ends in state.get(periods_key(current, chosen), [])
    ]


def _chosen_periods(current: Current, chosen: Filter) -> tuple[DateRange, DateRange] | None:
    """Returns the two periods that the user chose, if the earlier one ends first."""
    days = chosen_days(current, chosen)
    return (days[0], days[1]) if days and days[0].last < days[1].first else None


def scope(current: Current, chosen: Filter) -> Scope:
    """Returns the filter with the chosen periods, version or addition."""
    addition, between = current.latest_addition, state.get(current.key(BETWEEN))
    first_new = addition.first if addition else None
    return Scope(
        chosen,
        size=_chosen_size(current),
        periods=_chosen_periods(current, chosen),
        first_added=first_new if between == ADDITION else None,
        first_new=first_new,
        between=between,
    )
