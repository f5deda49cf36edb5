"""The stages on the CPU, by the GPU's methods. Each allocates its output, and runs on given threads."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import prange
from numba.cpython.unsafe.numbers import leading_zeros

from ..common.jit import parallel, serial
from .tree import CODE_BITS, DEPTH, LEFT_IS_LEAF, NONE, RIGHT_IS_LEAF, Distinct, Nodes, RadixTree, Stage

MOST_THREADS: int = numba.config.NUMBA_NUM_THREADS
DIGIT_BITS = 8
DIGITS = 1 << DIGIT_BITS


def _stage(work: Callable[[int], object], output: Any) -> Stage:
    def launch(threads: int) -> None:
        usual = numba.get_num_threads()
        numba.set_num_threads(threads)
        try:
            work(threads)
        finally:
            numba.set_num_threads(usual)

    return Stage(launch, output)


@serial
def _share(size: int, part: int, parts: int) -> tuple[np.uint64, np.uint64]:
    """Unsigned, which spares the test for negative indices."""
    return np.uint64(size * np.int64(part) // parts), np.uint64(size * (np.int64(part) + 1) // parts)


@serial
def _spread_bits(coordinate: float) -> int:
    bits: Any = np.int32(coordinate)
    bits = (bits | bits << 16) & 0x030000FF
    bits = (bits | bits << 8) & 0x0300F00F
    bits = (bits | bits << 4) & 0x030C30C3
    return int((bits | bits << 2) & 0x09249249)


@serial
def _gather_bits(code: int) -> int:
    bits = code & 0x09249249
    bits = (bits | bits >> 2) & 0x030C30C3
    bits = (bits | bits >> 4) & 0x0300F00F
    bits = (bits | bits >> 8) & 0x030000FF
    return (bits | bits >> 16) & 0x3FF


@parallel
def _encode(points: Any, codes: Any) -> None:
    for i in prange(codes.size):
        x, y, z = points[4 * i], points[4 * i + 1], points[4 * i + 2]
        codes[i] = _spread_bits(x) | _spread_bits(y) << 1 | _spread_bits(z) << 2


def morton(points: Any) -> Stage:
    codes = np.empty(len(points), np.uint32)
    return _stage(lambda _: _encode(points.ravel(), codes), codes)


@parallel
def _digit_pass(keys: Any, out: Any, shift: int, cursors: Any, scatter: bool) -> None:
    """Advance each thread's cursor of each key's digit: to count them, then to place them."""
    for part in prange(len(cursors)):
        begin, end = _share(keys.size, part, len(cursors))
        own = cursors[part]
        for i in range(begin, end):
            digit = np.uint64(keys[i] >> shift & (DIGITS - 1))
            place = own[digit]
            own[digit] = place + 1
            if scatter:
                out[place] = keys[i]


def sort(codes: Any) -> Stage:
    spare, ordered = np.empty_like(codes), np.empty_like(codes)
    route = (codes, spare, ordered, spare, ordered)

    def work(threads: int) -> None:
        for index, shift in enumerate(range(0, CODE_BITS, DIGIT_BITS)):
            cursors = np.zeros((threads, DIGITS), np.uint32)
            _digit_pass(route[index], route[index + 1], shift, cursors, False)
            cursors[:] = cursors.T.cumsum().reshape(DIGITS, threads).T - cursors
            _digit_pass(route[index], route[index + 1], shift, cursors, True)

    return _stage(work, ordered)


def _two_passes(kernel: Callable[..., None], source: Any, out: Any, threads: int) -> int:
    """Each thread totals its share, then writes it from where the earlier shares end. Gives the sum."""
    totals = np.zeros(threads + 1, np.int64)
    kernel(source, out, totals[1:], False)
    starts = totals.cumsum()
    kernel(source, out, starts[:-1], True)
    return int(starts[-1])


@parallel
def _keep_fresh(ordered: Any, codes: Any, sums: Any, write: bool) -> None:
    for part in prange(sums.size):
        begin, end = _share(ordered.size, part, sums.size)
        place = sums[part]
        for i in range(begin, end):
            fresh = i == 0 or ordered[i] != ordered[i - np.uint64(1)]
            if write and fresh:
                codes[np.uint64(place)] = ordered[i]
            place += fresh
        if not write:
            sums[part] = place


def unique(ordered: Any) -> Stage:
    distinct = Distinct.empty(np, ordered.size)

    def work(threads: int) -> None:
        distinct.code_count[0] = _two_passes(_keep_fresh, ordered, distinct.codes, threads)

    return _stage(work, distinct)


@serial
def _shared_bits(codes: Any, count: int, one: int, other: int) -> int:
    if other < 0 or other >= count:
        return -1
    return int(leading_zeros(np.int64(codes[one] ^ codes[other]))) - (64 - CODE_BITS)


@serial
def _find_range(codes: Any, count: int, i: int) -> tuple[int, int, int]:
    """The other end of node i's codes, their prefix length and their split."""
    with_previous, with_next = _shared_bits(codes, count, i, i - 1), _shared_bits(codes, count, i, i + 1)
    direction, outside = (1, with_previous) if with_next > with_previous else (-1, with_next)
    reach = 2
    while _shared_bits(codes, count, i, i + reach * direction) > outside:
        reach *= 2
    length, step = reach >> 1, reach >> 2
    while step:
        length += step * (_shared_bits(codes, count, i, i + (length + step) * direction) > outside)
        step >>= 1
    prefix = _shared_bits(codes, count, i, i + length * direction)
    near_half, step = 0, reach >> 1
    while step:
        near_half += step * (_shared_bits(codes, count, i, i + (near_half + step) * direction) > prefix)
        step >>= 1
    return i + length * direction, prefix, i + near_half * direction - (direction < 0)


@parallel
def _link(codes: Any, count: int, prefixes: Any, splits: Any, leaf_flags: Any, parents: Any) -> None:
    for node in prange(count - 1):
        i: Any = np.int64(node)
        other_end, prefix, split = _find_range(codes, count, i)
        left_is_leaf = split == min(i, other_end)
        right_is_leaf = split + 1 == max(i, other_end)
        prefixes[i], splits[i] = prefix, split
        leaf_flags[i] = left_is_leaf * LEFT_IS_LEAF + right_is_leaf * RIGHT_IS_LEAF
        if not left_is_leaf:
            parents[split] = i
        if not right_is_leaf:
            parents[split + 1] = i
        if i == 0:
            parents[0] = NONE


def radix_tree(distinct: Distinct) -> Stage:
    radix = RadixTree.empty(np, distinct.codes.size)
    return _stage(lambda _: _link(distinct.codes, int(distinct.code_count[0]), *radix), radix)


@parallel
def _count_levels(edges: int, prefixes: Any, parents: Any, counts: Any) -> None:
    for i in prange(edges):
        counts[i] = prefixes[i] // 3 - (prefixes[parents[i]] // 3 if i else -1)


def edge_count(distinct: Distinct, radix: RadixTree) -> Stage:
    counts = np.zeros(radix.parents.size, np.int32)
    return _stage(
        lambda _: _count_levels(int(distinct.code_count[0]) - 1, radix.prefixes, radix.parents, counts),
        counts,
    )


@parallel
def _add_up(counts: Any, offsets: Any, sums: Any, write: bool) -> None:
    for part in prange(sums.size):
        begin, end = _share(counts.size, part, sums.size)
        total = sums[part]
        for i in range(begin, end):
            if write:
                offsets[i] = total
            total += counts[i]
        if not write:
            sums[part] = total


def edge_offset(counts: Any) -> Stage:
    offsets = np.empty_like(counts)
    return _stage(lambda threads: _two_passes(_add_up, counts, offsets, threads), offsets)


@serial
def _make_nodes_of(
    begin: Any,
    end: Any,
    codes: Any,
    prefixes: Any,
    splits: Any,
    leaf_flags: Any,
    counts: Any,
    offsets: Any,
    children: Any,
    cells: Any,
    masks: Any,
) -> None:
    pending = np.empty(4, np.int64)
    for i in range(np.int64(begin), np.int64(end)):
        if not counts[i]:
            continue
        level, last = prefixes[i] // 3, offsets[i] + counts[i] - 1
        for up in range(counts[i]):
            node, height = last - up, DEPTH - level + up
            for axis in range(3):
                cells[node, axis] = _gather_bits(codes[i] >> axis) >> height << height
            cells[node, 3] = 1 << height
            for octant in range(8):
                children[node, octant] = NONE
            masks[node, 0] = masks[node, 1] = 0
            if up:
                octant = codes[i] >> 3 * (height - 1) & 7
                children[node, octant], masks[node, 0] = node + 1, 1 << octant
        pending[0], waiting = i, 1
        while waiting:
            waiting -= 1
            above = pending[waiting]
            for side in range(2):
                child, is_leaf = splits[above] + side, leaf_flags[above] >> side & 1
                if is_leaf or counts[child]:
                    octant = codes[child] >> 3 * (DEPTH - 1 - level) & 7
                    children[last, octant] = child if is_leaf else offsets[child]
                    masks[last, is_leaf] |= 1 << octant
                else:
                    pending[waiting] = child
                    waiting += 1


@parallel
def _make_nodes(edges: int, parts: int, arrays: Any) -> None:
    for part in prange(parts):
        begin, end = _share(edges, part, parts)
        _make_nodes_of(begin, end, *arrays)


def octree(distinct: Distinct, radix: RadixTree, counts: Any, offsets: Any) -> Stage:
    nodes = Nodes.empty(np, distinct.codes.size)
    arrays = (distinct.codes, radix.prefixes, radix.splits, radix.leaf_flags, counts, offsets, *nodes[:3])

    def work(threads: int) -> None:
        edges = int(distinct.code_count[0]) - 1
        nodes.node_count[0] = offsets[edges - 1] + counts[edges - 1] if edges else 0
        nodes.root[0] = 0 if edges else NONE
        _make_nodes(edges, threads, arrays)

    return _stage(work, nodes)
