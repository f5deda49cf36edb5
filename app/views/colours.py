"""One colour for each variant, wherever it appears."""

from collections import Counter, defaultdict

import sqlalchemy as sa

from ..tables.runs import cases

# Each reads on a light and on a dark card, and neighbours differ most.
PALETTE = (
    *("#3b7cf5", "#ee7f22", "#1fa971", "#a35ee8", "#e5508f", "#17aec4", "#c9a20e"),
    *("#a9714b", "#7fb52b", "#dd4b43", "#6f6fd0", "#e08fd8", "#3d8a8a", "#86aee0"),
)
NEUTRAL, GOOD, BAD = "#8a93a3", "#1fa971", "#dd4b43"
# The names that mean the same in every suite.
_FIXED = {"tuned": PALETTE[0], "cpu": NEUTRAL}


def nth_colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def variant_colours(connection: sa.Connection) -> dict[str, str]:
    """Oldest first, as they choose. They avoid the colours of their benchmarks and then of their suites.

    Cases are never deleted, so a colour changes only if an older variant that has it joins the suite.
    """
    names = (cases.c.variant, cases.c.suite, cases.c.benchmark)
    homes: defaultdict[str, set[tuple[str, ...]]] = defaultdict(set)
    for variant, suite, benchmark in connection.execute(
        sa.select(*names).group_by(*names).order_by(sa.func.min(cases.c.id))
    ):
        homes[variant] |= {(suite,), (suite, benchmark)}
    taken: defaultdict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    colours = {}
    for variant in sorted(homes, key=lambda name: name not in _FIXED):
        clashes: Counter[str] = Counter()
        for home in homes[variant]:
            clashes.update({colour: uses * 1000 ** len(home) for colour, uses in taken[home].items()})
        colours[variant] = _FIXED.get(variant) or min(PALETTE[1:], key=clashes.__getitem__)
        for home in homes[variant]:
            taken[home][colours[variant]] += 1
    return colours
