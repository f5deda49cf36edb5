import textwrap

import pytest

from tests.support import measured, warpboard


@pytest.fixture
def suite_file(tmp_path):
    def write(body, params='{"n": [4]}'):
        head = "import os, signal, time\nimport numpy as np\nfrom warpboard import Suite\n"
        head += "suite = Suite('mine')\n"
        head += f"@suite.benchmark(params={params}, baseline='good')\ndef double(bench, n):\n"
        head += "    x = np.arange(1.0, n + 1)\n    bench.expect(2 * x)\n"
        head += "    bench.variant('good', lambda: 2 * x, on='cpu')\n"
        path = tmp_path / "mine.py"
        path.write_text(head + textwrap.indent(textwrap.dedent(body), "    "))
        return path

    return write


def test_each_fault_costs_one_result(suite_file):
    path = suite_file("""
        print("noise on standard output")
        shared = 2 * x
        bench.variant("off", lambda: 2 * x + 1e-9, on="cpu")
        bench.variant("nan", lambda: x * np.nan, on="cpu")
        bench.variant("idle", lambda: shared, on="cpu")
        bench.variant("raises", lambda: 1 / 0, on="cpu")
        bench.variant("dies", lambda: os.kill(os.getpid(), signal.SIGKILL), on="cpu")
        bench.variant("hangs", lambda: time.sleep(60), on="cpu")
        bench.prepare("skips", lambda: bench.require_memory(host=1e18), on="cpu")
        bench.variant("last", lambda: x + x, on="cpu")
    """)
    results = {result["variant"]: result for result in measured(path, "--timeout", 3, expect=1)["results"]}
    assert {name: result["status"] for name, result in results.items()} == {
        **dict.fromkeys(["good", "last"], "ok"),
        **dict.fromkeys(["off", "nan", "idle"], "wrong"),
        **dict.fromkeys(["raises", "dies", "hangs"], "failed"),
        "skips": "skipped",
    }
    for name, cause in (("raises", "ZeroDivisionError"), ("dies", "SIGKILL"), ("hangs", "hung")):
        assert cause in results[name]["message"]


def test_params_iterations_and_the_reproduce_command(suite_file):
    path = suite_file("bench.work(items=n)")
    results = measured(path, "--param", "n=1e2,3", "--iterations", 7)["results"]
    assert [(result["params"], result["work"]) for result in results] == [
        ({"n": n}, {"items": n}) for n in (100, 3)
    ]
    assert len(results[0]["metrics"]["time"]["samples"]) == 7
    (again,) = measured(*results[0]["reproduce"].split()[2:])["results"]
    assert again["params"] == {"n": 100}


def test_each_input_is_checked_and_sampled(suite_file):
    path = suite_file("""
        bench.variants.clear()
        bench.each(lambda: [1, 2, 3], work=lambda root: {"edges": 10 * root})
        bench.expect(lambda output, root: output == 2 * root)
        bench.variant("good", lambda root: 2 * root, on="cpu")
        bench.variant("bad", lambda root: min(4, 2 * root), on="cpu")
    """)
    bad, good = measured(path, expect=1)["results"]
    assert (bad["status"], good["work"], good["metrics"]["edges"]["samples"]) == (
        "wrong",
        {"edges": 20},
        [10, 20, 30],
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nope"], "no suite is named 'nope'"),
        (["primitives", "--param", "size=1"], "no param is named 'size'"),
        (["primitives", "--param", "dtype=int3"], "dtype is one of"),
        (["primitives", "--param", "n=-1"], "n must be a whole number"),
        (["primitives", "--benchmark", "sum", "--variant", "x"], "no variant is named 'x'"),
    ],
)
def test_bad_usage(arguments, message):
    done = warpboard("run", *arguments, "--out", "-")
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_a_run_reaches_the_server(server, suite_file):
    done = warpboard("run", suite_file(""))
    (run,) = server.api.get("/runs").json()["items"]
    assert done.returncode == 0
    assert f"{server.url}/runs/{run['id']}" in done.stderr
    assert (run["counts"], run["devices"]["cpu"]["kind"]) == ({"ok": 1}, "cpu")


def test_a_run_is_kept_when_there_is_no_server(home, suite_file):
    done = warpboard("run", suite_file(""))
    (kept,) = (home / "spool").glob("*.json")
    assert str(kept) in done.stderr
