"""The octree suite as users run it, and their own points."""

import numpy as np
import pytest

from tests.support import measured, warpboard
from warpboard import InputError
from warpboard.kernels.octree import points as clouds
from warpboard.kernels.octree.reference import Reference
from warpboard.kernels.octree.tree import INPUTS

ONE_THREAD = ("octree", "--variant", "cpu", "--param", "threads=1", "--iterations", 1)
CLOUD = np.random.default_rng(1).uniform(0, 1024, (500, 3))


def saved(folder, rows):
    np.save(folder / "scan.npy", rows)
    return folder / "scan.npy"


def loaded(path):
    return clouds.from_rows(path, clouds.open_file(path))


@pytest.mark.parametrize("n", [1, 1000])
def test_every_benchmark_is_checked_and_counts_points(n):
    results = measured(*ONE_THREAD, "--param", f"n={n}", "--param", "points=clustered")["results"]
    assert [result["benchmark"] for result in results] == [*INPUTS, "build"]
    for result in results:
        assert (result["status"], "check" in result, result["work"]) == ("ok", True, {"items": n})
        assert result["params"] == {"n": n, "points": "clustered", "threads": 1}


@pytest.mark.gpu
def test_gpu_stages_are_swept_over_the_grids_of_the_orin():
    results = measured("octree", "--variant", "cuda", "--param", "n=5000", "--iterations", 1)["results"]
    swept = {(result["benchmark"], result["params"]["grid_size"]) for result in results}
    assert swept >= {(stage, 2**power) for stage in INPUTS for power in range(6)}
    assert {result["status"] for result in results} == {"ok"}


def test_more_threads_than_cores_are_skipped():
    options = ("--benchmark", "morton", "--variant", "cpu", "--param", "threads=9999")
    (result,) = measured("octree", *options)["results"]
    assert result["status"] == "skipped"
    assert "9999 threads" in result["message"]


@pytest.mark.parametrize(
    ("param", "complaint"),
    [
        ("threads=0", "threads must be"),
        ("n=2e9", "at most"),
        ("points=unifrom", "uniform, clustered or a .npy"),
    ],
)
def test_a_bad_param_is_refused(param, complaint):
    done = warpboard("run", "octree", "--param", param, "--out", "-")
    assert done.returncode == 2
    assert complaint in done.stderr


def test_a_file_is_measured_once_under_its_name_size_and_content(tmp_path):
    path = saved(tmp_path, np.concatenate([CLOUD, CLOUD]))
    options = (*ONE_THREAD, "--benchmark", "build", "--param", f"points={path}")
    (whole,) = measured(*options, "--preset", "full")["results"]
    assert (whole["status"], whole["params"]["n"], whole["info"]["distinct_codes"]) == ("ok", 1000, 500)
    assert whole["params"]["points"].startswith("scan.npy@")
    saved(tmp_path, np.concatenate([CLOUD, CLOUD / 2]))
    (part,) = measured(*options, "--param", "n=100")["results"]
    assert (part["params"]["n"], part["info"]["distinct_codes"]) == (100, 100)
    assert part["params"]["points"] != whole["params"]["points"]


@pytest.mark.parametrize(
    "resave",
    [
        np.asfortranarray,
        lambda rows: rows.astype(">f8"),
        lambda rows: rows.astype(np.uint16),
        lambda rows: np.column_stack((rows, np.full(len(rows), np.nan))),
    ],
)
def test_layout_type_and_a_fourth_column_do_not_matter(tmp_path, resave):
    codes = Reference(loaded(saved(tmp_path, resave(CLOUD)))).morton
    assert np.array_equal(codes, Reference(CLOUD).morton)


@pytest.mark.parametrize(("unit", "origin"), [(0.125, 0), (1, -3), (16, 4e6), (2.0**1020, 0)])
def test_a_cloud_in_other_units_fills_the_cube_and_keeps_its_shape(tmp_path, unit, origin):
    rows = np.array([[0, 0, 0], [8, 1, 2], [4, 4, 4]], float) * unit + origin
    assert loaded(saved(tmp_path, rows))[:, :3].tolist() == [[0, 0, 0], [1023, 128, 256], [512, 512, 512]]


def test_points_at_the_far_face_stay_inside(tmp_path):
    assert loaded(saved(tmp_path, [[1024, 1024 - 1e-9, 512 - 1e-9]]))[0, :3].tolist() == [1023, 1023, 511]


@pytest.mark.parametrize(
    ("rows", "complaint"),
    [
        (CLOUD.T, r"shape \(3, 500\)"),
        (CLOUD.ravel(), "rows of 3 or 4"),
        (CLOUD[:0], r"shape \(0, 3\)"),
        (CLOUD.astype(complex), "complex128"),
        (CLOUD.astype(object), "not a .npy file of numbers"),
        ([[1, 2, 3], [4, np.nan, 6]], "row 1 has a coordinate that is NaN"),
    ],
)
def test_an_array_that_is_not_points_is_refused(tmp_path, rows, complaint):
    with pytest.raises(InputError, match=complaint):
        loaded(saved(tmp_path, rows))


@pytest.mark.parametrize("kept", [0, 20, 2000])
def test_a_cut_off_file_is_refused(tmp_path, kept):
    path = saved(tmp_path, CLOUD)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match=r"scan\.npy is not a \.npy file"):
        loaded(path)
