"""The layouts and launches of the searches that run as one kernel."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..cuda_source import ceil_div, load_kernel
from .structure import Graph, moved, pack

THREADS = 1024
CONTROL_BYTES = 256
#: Warps take bitmaps 32 words at a time.
VERTICES_PER_WARP = 32 * 32
#: The lightest arcs, this many for each vertex that has any, are pushed first.
LIGHT_DEGREE = 4
#: The bounds of the window of distances, as multiples of the heaviest light weight.
WINDOW = (0.25, 32)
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


def _room_for(graph: Graph) -> int:
    return ceil_div(graph.vertices, VERTICES_PER_WARP) * VERTICES_PER_WARP


def tuned_bfs(graph: Graph) -> Callable[[int], Any]:
    import cupy

    xp, reverse, room = graph.xp, graph.reverse, _room_for(graph)
    sources = xp.concatenate((graph.hubs_first, xp.zeros(8, np.int32)))
    # A vertex without in-arcs probes itself, in vain.
    first = xp.where(
        reverse.degrees > 0, sources[reverse.offsets[:-1]], xp.arange(graph.vertices, dtype=np.int32)
    )
    isolated = np.ones(room, bool)
    isolated[: graph.vertices] = moved(graph.degrees + reverse.degrees == 0, np)
    parents = cupy.empty(room, np.int32)
    launch = _launcher(
        "tuned_bfs",
        graph.vertices,
        np.int32(room // 32),
        np.int32(graph.arcs),
        *map(cupy.asarray, (graph.offsets, graph.targets, reverse.offsets, sources)),
        cupy.asarray(xp.where(reverse.degrees > 1, first, ~first)),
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


def _light_limit(graph: Graph) -> Any:
    sample = moved(graph.weights[:: ceil_div(graph.arcs, WEIGHT_SAMPLE)], np)
    share = LIGHT_DEGREE * np.count_nonzero(moved(graph.degrees, np)) / graph.arcs
    return np.float32(np.quantile(sample, share) if share < 1 else graph.weights.max().item())


def tuned_sssp(graph: Graph) -> Callable[[int], Any]:
    import cupy

    xp, room, light = graph.xp, _room_for(graph), _light_limit(graph)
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
        *(np.float32(light * width) for width in WINDOW),
        cupy.asarray(graph.offsets),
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
