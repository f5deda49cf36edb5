"""The points that a benchmark's params name, with their reference."""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from pathlib import Path

from warpboard import Bench, InputError

from ..common.params import file_label
from . import points as clouds
from .reference import Reference
from .tree import most_nodes

MOST_POINTS = 10**9
NODE_BYTES = 50


def tree_bytes(n: int) -> int:
    """The arrays of every stage, and the check's copy of the nodes."""
    return 64 * n + 2 * NODE_BYTES * most_nodes(n)


# Each stage goes through the sizes again, and a reference takes seconds.
@lru_cache(maxsize=3)
def _generated(kind: str, n: int) -> Reference:
    return Reference(clouds.generate(kind, n))


def named_workload(bench: Bench) -> Callable[[], Reference]:
    """Settle the params `n` and `points`. The points and their reference are made on first use."""
    n, kind = bench.size("n"), str(bench.params["points"])
    make = partial(_generated, kind, n)
    if kind not in clouds.KINDS:
        path = Path(kind).expanduser()
        rows = clouds.open_file(path)
        n = n if bench.sweep("n", ()) else len(rows)
        if n > len(rows):
            raise InputError(f"n is {n}, but {path} holds {len(rows)} points")
        bench.params |= {"n": n, "points": file_label(path)}
        make = partial(lambda: Reference(clouds.from_rows(path, rows[:n])))
    if n > MOST_POINTS:
        raise InputError(f"n is at most {MOST_POINTS}, not {n}")
    bench.work(items=n)

    @cache
    def reference() -> Reference:
        bench.require_memory(host=64 * n + tree_bytes(n))
        made = make()
        bench.info(distinct_codes=made.unique.codes.size)
        return made

    bench.inputs = reference
    return reference
