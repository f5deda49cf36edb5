"""The layouts and launches of the searches that run as one kernel."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..common.arrays import moved
from ..cuda_source import ceil_div, load_kernel, round_up
from .structure import Graph, pack

THREADS = 1024
CONTROL_BYTES = 256
#: Warps take bitmaps 32 words at a time.
VERTICES_PER_WARP = 32 * 32
#: About this many of a typical vertex's arcs are light. Where degrees are skewed, typical lies between the
#: mean over vertices and the mean over arcs.
LIGHT_DEGREE = 5
#: The bounds of the window of distances, as multiples of the heaviest light weight and of the median weight.
NARROWEST_WINDOW = 0.03
WIDEST_WINDOW = 8
WEIGHT_SAMPLE = 2**16


def _padded(array: Any, length: int, filler: Any) -> Any:
    import cupy

    return cupy.asarray(np.pad(moved(array, np), (0, length - len(array)), constant_values=filler))


def _launcher(name: str, vertices: int, *arguments: Any) -> Callable[[int], None]:
    """All blocks must be resident at once, which only a cooperative launch guarantees."""
    import cupy

    function = load_kernel(f"graph/{name}.cu", name).kernel
    # A small graph is done sooner when few blocks meet at the barriers.
    blocks = min(cupy.cuda.Device().attributes["MultiProcessorCount"], ceil_div(vertices, THREADS // 4))
    return lambda root: function((blocks,), (THREADS,), (np.int32(root), *arguments), 0, None, True)


def tuned_bfs(graph: Graph) -> Callable[[int], Any]:
    import cupy

    xp, reverse, room = graph.xp, graph.reverse, round_up(graph.vertices, VERTICES_PER_WARP)
    sources = xp.concatenate((graph.hubs_first, xp.zeros(8, np.int32)))
    isolated = np.ones(room, bool)
    isolated[: graph.vertices] = moved(graph.degrees + reverse.degrees == 0, np)
    parents = cupy.empty(room, np.int32)
    launch = _launcher(
        "tuned_bfs",
        graph.vertices,
        np.int32(room // 32),
        np.int32(graph.arcs),
        graph.on(cupy, "offsets"),
        graph.on(cupy, "targets"),
        reverse.on(cupy, "offsets"),
        cupy.asarray(sources),
        cupy.asarray(xp.where(reverse.degrees > 1, graph.first_sources, ~graph.first_sources)),
        cupy.asarray(np.packbits(isolated, bitorder="little")),
        cupy.empty(2 * room // 32, np.uint32),
        cupy.empty(2 * room, np.int32),
        cupy.empty(2 * room, np.int64),
        cupy.zeros(CONTROL_BYTES, np.uint8),
        parents,
    )
    output = parents[: graph.vertices]

    def search(root: int) -> Any:
        launch(root)
        return output

    return search


def _lightest_first(graph: Graph) -> tuple[Any, Any]:
    """Each row's arcs by rising weight, as the weight's bits above the target; and the keys of that order."""
    bits = graph.weights.view(np.int32)
    keys = pack(graph.sources, bits)
    order = graph.xp.argsort(keys)
    return pack(bits, graph.targets)[order], keys[order]


def _weight_scales(graph: Graph) -> tuple[Any, Any]:
    """The heaviest light weight, and the median weight."""
    sample = moved(graph.weights[:: ceil_div(graph.arcs, WEIGHT_SAMPLE)], np)
    degrees = graph.on(np, "degrees").astype(np.float64)
    share = LIGHT_DEGREE / np.sqrt(np.square(degrees).sum() / np.count_nonzero(degrees))
    light = np.quantile(sample, share) if share < 1 else graph.weights.max().item()
    return np.float32(light), np.float32(np.median(sample))


def tuned_sssp(graph: Graph) -> Callable[[int], Any]:
    import cupy

    xp, room, (light, median) = graph.xp, round_up(graph.vertices, VERTICES_PER_WARP), _weight_scales(graph)
    arcs, keys = _lightest_first(graph)
    last_light = pack(xp.arange(graph.vertices, dtype=np.int32), int(light.view(np.int32)))
    light_ends = xp.searchsorted(keys, last_light, side="right").astype(np.int32)
    del keys
    arcs = cupy.asarray(arcs)
    labels = cupy.empty((room, 2), np.int32)
    launch = _launcher(
        "tuned_sssp",
        graph.vertices,
        np.int32(room // 32),
        np.int32(graph.arcs),
        np.float32(NARROWEST_WINDOW * min(light, median)),
        np.float32(WIDEST_WINDOW * median),
        graph.on(cupy, "offsets"),
        cupy.asarray(light_ends),
        arcs,
        _padded(graph.reverse.offsets, room + 1, graph.arcs),
        arcs if graph.reverse is graph else cupy.asarray(_lightest_first(graph.reverse)[0]),
        cupy.empty(room // 32, np.uint32),
        cupy.empty(room, np.int32),
        cupy.empty(room, np.int64),
        cupy.zeros(CONTROL_BYTES, np.uint8),
        labels,
    )
    output = labels[: graph.vertices, 0], labels.view(np.float32)[: graph.vertices, 1]

    def search(root: int) -> Any:
        launch(root)
        return output

    return search
