"""Finds the entries that hold some cases from their layouts, without reading any results."""

from collections import defaultdict
from collections.abc import Set

import numpy as np
import sqlalchemy as sa

from ..tables.history import layouts, vectors
from ..tables.runs import run_devices, runs
from .statements import among
from .vectors import CASE_SHIFT, KEY

_ENTRIES = sa.select(vectors.c.layout_id, vectors.c.entry_id).join_from(vectors, run_devices).join(runs)
_LAYOUTS = sa.select(layouts.c.id, layouts.c.series).where(among(layouts.c.id, "layouts"))


def entries_with(
    connection: sa.Connection, case_ids: Set[int], *where: sa.ColumnElement[bool]
) -> list[tuple[Set[int], list[int]]]:
    """Groups of the entries that `where` admits, each after those of the cases that all its entries have."""
    by_layout = defaultdict(list)
    for layout_id, entry_id in connection.execute(_ENTRIES.where(*where)).all():
        by_layout[layout_id].append(entry_id)
    return [
        (held, by_layout[layout_id])
        for layout_id, series in connection.execute(_LAYOUTS, {"layouts": list(by_layout)})
        if (held := case_ids & set((np.frombuffer(series, KEY) >> CASE_SHIFT).tolist()))
    ]
