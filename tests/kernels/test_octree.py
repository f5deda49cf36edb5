"""Every stage and build against the reference, and the reference and its check against the definition."""

from collections import defaultdict
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from warpboard.kernels.octree import cpu
from warpboard.kernels.octree.points import LARGEST_COORDINATE, generate
from warpboard.kernels.octree.reference import Reference
from warpboard.kernels.octree.tree import NONE, chain, most_nodes


def lattice(*steps):
    return np.stack(np.meshgrid(steps, steps, steps), axis=-1).reshape(-1, 3)


CLOUDS = {
    "one": lambda: [[5.5, 700, 3]],
    "equal": lambda: [[1023, 0, 512]] * 20_001,
    "neighbours": lambda: [[0, 0, 0], [1, 0, 0]],
    "opposite": lambda: [[0, 0, 0], [1023, 1023, 1023]],
    "boundary": lambda: lattice(0, 1, 63.999, 64, 511.999, 512, 1022, LARGEST_COORDINATE),
    "solid": lambda: lattice(*range(62, 128)),
    "pairs": lambda: np.concatenate([lattice(*range(0, 1024, 128)) + shift for shift in (0, 1)]),
    "fullest sorted": lambda: lattice(*range(0, 128, 7))[: 5 * 512],
    "least unsorted": lambda: lattice(*range(0, 128, 7))[: 5 * 512 + 1],
    "last group": lambda: np.tile(lattice(960, 961, 1000, 1022, 1023), (9, 1)),
    "uniform": lambda: generate("uniform", 30_011),
    "clustered": lambda: generate("clustered", 50_003),
}
each_cloud = pytest.mark.parametrize("cloud", CLOUDS)


@cache
def reference_of(cloud):
    rows = np.array(CLOUDS[cloud](), np.float32)
    return Reference(np.column_stack((rows[:, :3], np.ones(len(rows), np.float32))))


def run_stages(module, points, width):
    stages = chain(points, lambda name, *inputs: getattr(module, name)(*inputs))
    for stage in stages.values():
        stage.launch(width)
    return {name: stage.output for name, stage in stages.items()}


def check_stages(reference, outputs):
    # A chain sizes its arrays before it knows how many codes repeat.
    edges = reference.unique.codes.size - 1
    outputs["radix_tree"] = [array[:edges] for array in outputs["radix_tree"]]
    for name, output in outputs.items():
        reference.check_stage(name, output[:edges] if name.startswith("edge") else output)


@each_cloud
@pytest.mark.parametrize("threads", sorted({1, min(3, cpu.MOST_THREADS)}))
def test_cpu_stages(cloud, threads):
    reference = reference_of(cloud)
    check_stages(reference, run_stages(cpu, reference.points, threads))


@pytest.mark.gpu
@each_cloud
@pytest.mark.parametrize("grid_size", [1, 3, 700])
def test_gpu_stages(cloud, grid_size):
    import cupy

    from warpboard.kernels.octree import gpu

    reference = reference_of(cloud)
    check_stages(reference, run_stages(gpu, cupy.asarray(reference.points), grid_size))


@pytest.mark.gpu
@each_cloud
@pytest.mark.parametrize("shared_kib", [64, 96, 227], ids=["small tiles", "large tiles", "four blocks"])
def test_fused_build(cloud, shared_kib):
    import cupy

    from warpboard.kernels.octree import fused

    reference = reference_of(cloud)
    device = SimpleNamespace(sm_count=2, shared_bytes_per_block=shared_kib * 1024)
    call = fused.build(device, cupy.asarray(reference.points))
    for _ in range(2):
        reference.check_build(call.run())


@pytest.mark.gpu
@each_cloud
def test_library_build(cloud):
    pytest.importorskip("cuda.compute")
    import cupy

    from warpboard.kernels.octree import library

    reference = reference_of(cloud)
    any_grid = SimpleNamespace(time=lambda call: 0)
    reference.check_build(library.build(any_grid, cupy.asarray(reference.points)).run())


def test_x_is_the_lowest_bit_of_a_code():
    points = np.array([[1, 0, 0], [0, 1.9, 0], [0, 0, 1], [2, 0, 0], [0, 0, 512], [1023.9] * 3])
    assert Reference(points).morton.tolist() == [1, 2, 4, 8, 2**29, 2**30 - 1]


@pytest.mark.parametrize("cloud", ["neighbours", "boundary", "pairs", "clustered"])
def test_the_nodes_are_the_cells_with_two_distinct_points(cloud):
    reference = reference_of(cloud)
    inside = defaultdict(int)
    for voxel in {tuple(point) for point in reference.points[:, :3].astype(int).tolist()}:
        for size in (2**power for power in range(1, 11)):
            inside[(*(axis // size * size for axis in voxel), size)] += 1
    nodes = run_stages(cpu, reference.points, 1)["octree"]
    cells = nodes.cells[: nodes.node_count[0]].tolist()
    assert sorted(map(tuple, cells)) == sorted(cell for cell, count in inside.items() if count > 1)
    assert reference.node_count == len(cells)


def test_the_room_for_nodes_is_a_true_bound():
    reference = reference_of("neighbours")
    assert reference.node_count == most_nodes(2) == 10


def swap_two_leaves(nodes):
    first, second = nodes.children[nodes.masks[:, 1] == 0xFF][0][:2]
    row = np.flatnonzero((nodes.children[:, 0] == first) & (nodes.masks[:, 1] == 0xFF))[0]
    nodes.children[row, :2] = second, first


def link_an_empty_octant(nodes):
    nodes.children[tuple(np.argwhere(nodes.children == NONE)[0])] = 0


FAULTS = {
    "leaves": swap_two_leaves,
    "disagree": link_an_empty_octant,
    "number of nodes": lambda nodes: nodes.node_count.put(0, nodes.node_count[0] + 1),
    "leads to no node": lambda nodes: nodes.children.put(0, NONE - 1),
    "cells of level 1": lambda nodes: nodes.children.put(0, nodes.children[0, 1]),
    "cells of level 0": lambda nodes: nodes.cells.put(0, np.nan),
    "masks": lambda nodes: nodes.masks.put(21, nodes.masks[10, 1] ^ 1),
}


@pytest.mark.parametrize("complaint", FAULTS)
def test_the_check_finds_a_fault(complaint):
    reference = reference_of("boundary")
    nodes = run_stages(cpu, reference.points, 1)["octree"]
    FAULTS[complaint](nodes)
    with pytest.raises(AssertionError, match=complaint):
        reference.check_stage("octree", nodes)


@pytest.mark.parametrize("kind", ["uniform", "clustered"])
def test_generated_points_are_seeded_and_inside_the_cube(kind):
    points = generate(kind, 200_000)
    assert points.dtype == np.float32
    assert points.min() >= 0 and points.max() < 1024
    assert np.array_equal(points, generate(kind, 200_000))
