"""Which cases and devices a request asks about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import sqlalchemy as sa

from warpboard.params import Value, value_key

from ..tables.runs import cases
from .devices import list_devices, matches_device


@cache
def _cases_query(filtered: tuple[str, ...], whole: bool) -> sa.Executable:
    named = (cases.c[name].in_(sa.bindparam(name, expanding=True)) for name in filtered)
    return sa.select(cases if whole else cases.c.id).where(*named).order_by(cases.c.id)


@dataclass(frozen=True)
class Selection:
    """An empty field admits everything, and a field with several values admits any of them."""

    suites: Sequence[str] = ()
    benchmarks: Sequence[str] = ()
    variants: Sequence[str] = ()
    devices: Sequence[str] = ()
    params: Mapping[str, Sequence[Value]] = field(default_factory=dict)
    #: None is the default branch.
    branch: str | None = None
    #: Public ids. They take the place of the branch.
    runs: Sequence[str] = ()

    def _named(self, connection: sa.Connection, whole: bool) -> sa.Result[Any]:
        given = {"suite": self.suites, "benchmark": self.benchmarks, "variant": self.variants}
        given = {column: list(names) for column, names in given.items() if names}
        return connection.execute(_cases_query(tuple(given), whole), given)

    def find_case_ids(self, connection: sa.Connection) -> Sequence[int]:
        return (
            list(self.find_cases(connection))
            if self.params
            else self._named(connection, False).scalars().all()
        )

    def find_cases(self, connection: sa.Connection) -> dict[int, sa.Row[Any]]:
        rows = self._named(connection, True).all()
        return {row.id: row for row in rows if self.admits_case(row.variant, row.params)}

    def admits_benchmark(self, suite: str, benchmark: str) -> bool:
        return suite in (self.suites or [suite]) and benchmark in (self.benchmarks or [benchmark])

    def admits(self, name: str, value: Value) -> bool:
        return value_key(value) in map(value_key, self.params[name])

    def admits_case(self, variant: str, params: Mapping[str, Value]) -> bool:
        return (not self.variants or variant in self.variants) and all(
            name in params and self.admits(name, params[name]) for name in self.params
        )

    def admits_device(self, device: dict[str, Any]) -> bool:
        return not self.devices or any(matches_device(device, wanted) for wanted in self.devices)

    def find_devices(self, connection: sa.Connection) -> dict[int, dict[str, Any]]:
        return {device["id"]: device for device in list_devices(connection) if self.admits_device(device)}
