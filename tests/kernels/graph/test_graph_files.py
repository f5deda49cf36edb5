import struct
import tracemalloc

import numpy as np
import pytest

from tests.support import measured, warpboard
from warpboard import InputError
from warpboard.kernels.graph.files import read_arcs
from warpboard.kernels.graph.pushes import cpu_push
from warpboard.kernels.graph.structure import Graph


def load(path):
    arcs = read_arcs(path)
    return Graph.of_arcs(arcs.vertices, arcs.sources, arcs.targets, arcs.weights)


def written(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def rows(offsets, entry, *values):
    return struct.pack(f"<{len(offsets)}q{entry * offsets[-1]}", *offsets, *values)


# 0 -> 1 weighs 5, 0 -> 2 weighs 7 and 2 -> 1 weighs 3.
GAP, HETERO = struct.pack("<Bqq", 1, 3, 3), struct.pack("<iq", 3, 3)
OUT_ROWS = rows([0, 2, 2, 3], "i", 1, 2, 1)
GAP_SG = GAP + OUT_ROWS + rows([0, 0, 2, 3], "i", 0, 2, 0)
HETERO_WSG = HETERO + rows([0, 2, 2, 3], "if", 1, 5, 2, 7, 1, 3)
BANNER = "%%MatrixMarket matrix coordinate"
FILES = {
    "gap.sg": GAP_SG,
    "gap.wsg": GAP + rows([0, 2, 2, 3], "ii", 1, 5, 2, 7, 1, 3) + rows([0, 0, 2, 3], "ii", 0, 5, 2, 3, 0, 7),
    "hetero.sg": HETERO + OUT_ROWS + b"\xab" * 12,
    "hetero.wsg": HETERO_WSG,
    "plain.el": "0 1\n0 2\n2 1\n",
    "NOTEPAD.EL": "\ufeff# From\tTo\r\n\r\n 0\t1 \r\n0 2 # again below\r\n0 2\r\n1 1\r\n2 1",
    "plain.wel": "0 1 9\n0 1 5.0\n0 2 7e0\n2 1 3\n",
    "pattern.mtx": f"{BANNER} pattern general\n% note\n\n3 3 3\n1 2\n1 3\n3 2\n",
    "real.mtx": f"{BANNER} Real General\r\n3 3 3\r\n1 2 5\r\n1 3 7\r\n3 2 3\r\n\r\n",
    "road.gr": "c note\np sp 3 3\nc note\na 1 2 5\na 1 3 7\na 3 2 3\n",
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_graph(tmp_path, name):
    graph = load(written(tmp_path, name, FILES[name]))
    assert (graph.vertices, graph.undirected) == (3, False)
    assert (list(graph.sources), list(graph.targets)) == ([0, 0, 2], [1, 2, 1])
    if name.endswith((".wsg", ".wel", "real.mtx", ".gr")):
        assert list(graph.weights) == [5, 7, 3]
    else:
        assert graph.given_weights is None


def test_a_symmetric_matrix_is_undirected(tmp_path):
    graph = load(written(tmp_path, "a.mtx", f"{BANNER} integer symmetric\n4 4 2\n2 1 8\n3 3 1\n"))
    assert (graph.vertices, graph.undirected, list(graph.weights)) == (4, True, [8, 8])


@pytest.mark.parametrize("name", [name for name in FILES if name.endswith("sg")])
def test_a_binary_file_cut_anywhere_is_refused(tmp_path, name):
    for length in range(1, len(FILES[name])):
        with pytest.raises(InputError, match="cut off"):
            read_arcs(written(tmp_path, name, FILES[name][:length]))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.sg", b"", "empty"),
        ("a.sg", GAP_SG + b"\0", "too long"),
        ("a.sg", "0 1\n" * 20, "does not start like"),
        ("a.sg", struct.pack("<Bqqq", 0, 2 * 10**9, 5 * 10**8, 0), "cut off.*500000000 vertices"),
        ("a.sg", struct.pack("<Bqq", 0, 3, 3) + OUT_ROWS, "marked undirected"),
        ("a.sg", GAP + OUT_ROWS * 2, "in-edges do not match"),
        ("a.sg", GAP + rows([0, 2, 1, 3], "i", 1, 2, 1) * 2, "offsets do not rise"),
        ("a.sg", GAP + rows([0, 2, 2, 3], "i", 1, 3, 1) * 2, "arc 2 names vertex 3"),
        ("a.wsg", HETERO_WSG[:-4] + struct.pack("<f", np.nan), "arc 3 has the weight nan"),
        ("a.el", "0 1\n2", "SOURCE TARGET"),
        ("a.el", "0 1 5\n", "SOURCE TARGET"),
        ("a.el", "0 1.5\n", "1.5"),
        ("a.el", "0 1\n-1 0\n", "arc 2 names vertex -1"),
        ("a.el", "0 99999999999\n", "limits"),
        ("a.el", "# nothing\n1 1\n", "no edge"),
        ("a.el", "# nothing\n", "no edge"),
        ("a.wel", "0 1 1e99\n", "weight"),
        ("a.mtx", "3 3 1\n1 2\n", "MatrixMarket"),
        ("a.mtx", "%%MatrixMarket matrix array real general\n1 1\n1\n", "not array"),
        ("a.mtx", f"{BANNER} pattern general\n3 4 1\n1 2\n", "square"),
        ("a.mtx", f"{BANNER} pattern general\n500000000 500000000 2000000000\n1 2\n", "cut off"),
        ("a.mtx", f"{BANNER} pattern general\n3 3 1\n0 2\n", "vertex 0, outside 1 to 3"),
        ("a.gr", "a 1 2 3\n", "p sp"),
        ("a.gr", "p sp 3 1\na 1 2 3\na 2 1 3\n", "too long"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause_and_little_memory(tmp_path, name, content, cause):
    path = written(tmp_path, name, content)
    tracemalloc.start()
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read_arcs(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**23


def test_the_real_files_load(corpus):
    graphs = {path.name: load(path) for path in (corpus / "graphs").glob("*.*")}
    assert len(graphs) == 13
    for name, graph in graphs.items():
        reached = (cpu_push(graph)(0) >= 0).sum()
        if "kron10" in name:
            assert (graph.arcs, graph.undirected, reached) == (2 * 10_496, True, 896)
            assert graph.vertices == 1024
        elif "directed14" in name:
            assert (graph.arcs, graph.undirected, reached) == (53, False, 13)
        else:
            assert graph.vertices == 14
    assert np.array_equal(graphs["kron10.wel"].weights, graphs["kron10.wsg"].weights)


def test_a_file_is_measured_under_its_name_and_content(tmp_path):
    def names(content):
        results = measured(
            "graph", "--param", f"graph={written(tmp_path, 'my graph.wel', content)}", "--iterations", 1
        )["results"]
        cases = [result["params"] for result in results if result["status"] == "ok"]
        assert not any("scale" in params for params in cases)
        return {params["graph"] for params in cases}, {
            (result["benchmark"], result["status"]) for result in results
        }

    (first,), outcomes = names("0 1 2\n1 2 1\n")
    assert first.startswith("my graph.wel@")
    assert outcomes == {(name, "ok") for name in ("bfs", "sssp", "bfs_segment", "sssp_segment")}
    (second,), outcomes = names("0 1 2\n1 2 -1\n")
    assert second != first
    assert outcomes == {
        ("bfs", "ok"),
        ("bfs_segment", "ok"),
        ("sssp", "skipped"),
        ("sssp_segment", "skipped"),
    }


@pytest.mark.parametrize(
    ("param", "cause"),
    [
        ("graph=cut.sg", "cut off"),
        ("graph=none.el", "No such file"),
        ("graph=ring", "kronecker"),
        ("scale=40", "limit"),
    ],
)
def test_bad_input_ends_the_run(tmp_path, param, cause):
    written(tmp_path, "cut.sg", GAP_SG[:-1])
    done = warpboard("run", "graph", "--param", param, "--out", "-", cwd=tmp_path)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr


@pytest.mark.gpu
def test_a_large_directed_file_is_built_and_checked_on_the_gpu(tmp_path):
    vertices, degree, rng = 2**16 + 1, 17, np.random.default_rng(0)
    entries = np.empty(vertices * degree, [("vertex", "<i4"), ("weight", "<f4")])
    entries["vertex"], entries["weight"] = (
        rng.random(len(entries)) ** 4 * vertices,
        rng.integers(9, size=len(entries)),
    )
    offsets = degree * np.arange(vertices + 1, dtype="<i8")
    path = written(
        tmp_path,
        "large.wsg",
        struct.pack("<iq", vertices, len(entries)) + offsets.tobytes() + entries.tobytes(),
    )
    params = (f"graph={path}", "searches=2", "segments=2", "epoch=2")
    results = measured(
        "graph",
        "--iterations",
        1,
        "--variant",
        "tuned",
        "--variant",
        "warp",
        *(f"--param={it}" for it in params),
    )["results"]
    assert [(result["status"], result["info"]["directed"]) for result in results] == [("ok", True)] * 8
