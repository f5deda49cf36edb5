"""One level or sweep on the CPU. Threads draw pieces of the work from a shared counter until none is left."""

from typing import Any

import numpy as np
from numba import prange, types
from numba.extending import intrinsic

from ..common.jit import parallel, serial

#: The fields of the `counters` that the threads share.
TICKET, FOUND, FOUND_ARCS = range(3)
#: Vertices that a thread gathers before it appends them to the queue.
HELD_VERTICES = 1024


@intrinsic  # type: ignore[untyped-decorator]
def _add(_: Any, array: Any, index: Any, amount: Any) -> Any:
    """Atomically add to an element, and return what it held."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        return builder.atomic_rmw("add", builder.gep(data, [arguments[1]]), arguments[2], "monotonic")

    return array.dtype(array, types.intp, array.dtype), emit


@intrinsic  # type: ignore[untyped-decorator]
def _claim(_: Any, flags: Any, index: Any) -> Any:
    """Atomically set a byte to 1, and return what it held."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(flags)(context, builder, arguments[0]).data
        one = context.get_constant(types.uint8, 1)
        return builder.atomic_rmw("xchg", builder.gep(data, [arguments[1]]), one, "monotonic")

    return types.uint8(flags, types.intp), emit


@serial
def pull_level(
    counters: Any, cuts: Any, offsets: Any, sources: Any, firsts: Any, before: Any, after: Any, parents: Any
) -> None:
    found = 0
    while True:
        piece = _add(counters, TICKET, 1)
        if piece >= len(cuts) - 1:
            break
        for vertex in range(cuts[piece], cuts[piece + 1]):
            after[vertex] = before[vertex]
            if before[vertex] | (firsts[vertex] == vertex):
                continue
            parent = firsts[vertex]
            if not before[parent]:
                for arc in range(offsets[vertex], offsets[vertex + 1]):
                    parent = sources[arc]
                    if before[parent]:
                        break
            if before[parent]:
                after[vertex], parents[vertex] = 1, parent
                found += 1
    _add(counters, FOUND, found)


@serial
def pull_sweep(
    counters: Any, cuts: Any, offsets: Any, sources: Any, weights: Any, before: Any, after: Any, parents: Any
) -> None:
    found = 0
    while True:
        piece = _add(counters, TICKET, 1)
        if piece >= len(cuts) - 1:
            break
        for vertex in range(cuts[piece], cuts[piece + 1]):
            best = before[vertex]
            parent = np.int64(-1)
            for arc in range(offsets[vertex], offsets[vertex + 1]):
                offer = before[sources[arc]] + weights[arc]
                if offer < best:
                    best = offer
                    parent = np.int64(sources[arc])
            # In place, a needless write would take the line from the other cores.
            if after[vertex] != best:
                after[vertex] = best
            if parent >= 0:
                parents[vertex] = parent
                found += 1
    _add(counters, FOUND, found)


@serial
def _append(counters: Any, held: Any, count: int, offsets: Any, queue: Any) -> None:
    at, arcs = _add(counters, FOUND, count), 0
    for index in range(count):
        queue[at + index] = held[index]
        arcs += offsets[held[index] + 1] - offsets[held[index]]
    _add(counters, FOUND_ARCS, arcs)


@serial
def push_level(
    counters: Any,
    cuts: Any,
    skips: Any,
    frontier: Any,
    offsets: Any,
    targets: Any,
    visited: Any,
    queue: Any,
    parents: Any,
) -> None:
    """A piece starts `skips[piece]` arcs into the row of the frontier's entry `cuts[piece]`."""
    held = np.empty(HELD_VERTICES, np.int32)
    count = 0
    while True:
        piece = _add(counters, TICKET, 1)
        if piece >= len(cuts) - 1:
            break
        for entry in range(cuts[piece], min(cuts[piece + 1] + 1, len(frontier))):
            vertex = frontier[entry]
            first = offsets[vertex] + (skips[piece] if entry == cuts[piece] else 0)
            end = offsets[vertex] + skips[piece + 1] if entry == cuts[piece + 1] else offsets[vertex + 1]
            for arc in range(first, end):
                target = targets[arc]
                if not visited[target] and not _claim(visited, target):
                    parents[target], held[count] = vertex, target
                    count += 1
                    if count == HELD_VERTICES:
                        _append(counters, held, count, offsets, queue)
                        count = 0
    _append(counters, held, count, offsets, queue)


# Numba cannot cache a function that is handed another, so each kernel has its own threaded twin.
@parallel
def _threaded_pull_level(threads: int, arguments: Any) -> None:
    for _ in prange(threads):
        pull_level(*arguments)


@parallel
def _threaded_pull_sweep(threads: int, arguments: Any) -> None:
    for _ in prange(threads):
        pull_sweep(*arguments)


@parallel
def _threaded_push_level(threads: int, arguments: Any) -> None:
    for _ in prange(threads):
        push_level(*arguments)


@parallel
def threaded_fill(array: Any, value: Any) -> None:
    for index in prange(len(array)):
        array[index] = value


_THREADED: dict[object, Any] = {
    pull_level: _threaded_pull_level,
    pull_sweep: _threaded_pull_sweep,
    push_level: _threaded_push_level,
}


def run(kernel: Any, threads: int, cuts: Any, *arguments: Any) -> tuple[int, int]:
    """The vertices that the kernel changed and, after a push, their arcs. One piece wakes no threads."""
    counters = np.zeros(3, np.int64)
    if threads == 1 or len(cuts) == 2:
        kernel(counters, cuts, *arguments)
    else:
        _THREADED[kernel](threads, (counters, cuts, *arguments))
    return int(counters[FOUND]), int(counters[FOUND_ARCS])
