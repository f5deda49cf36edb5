import pytest

from tests.support import measured, warpboard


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
        (["ceilings", "--benchmark", "fp32", "--variant", "x"], "no variant is named 'x'"),
        (["octree", "--param", "n,threads=100x1"], "give n and threads a --param each"),
        (["ceilings", "--gpu", "99"], "no such card"),
        (["--lock-clocks", "fast"], "write the MHz"),
        (["ceilings", "--tag", "=x"], "cannot read --tag"),
        (["--resume"], "no unfinished run"),
    ],
)
def test_bad_usage(arguments, message):
    done = warpboard("run", *arguments, "--out", "-")
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_without_a_gpu_a_suite_is_told_how_to_declare_host_code(suite_file, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    done = warpboard("run", suite_file('bench.variant("plain", print)'), "--variant", "plain", "--out", "-")
    assert (done.returncode, 'on="cpu" among plain' in done.stderr) == (2, True)


def test_results_outlast_a_file_that_cannot_be_written(suite_file):
    path = suite_file()
    done = warpboard("run", path, "--out", "/dev/full")
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert len(measured(path, "--resume")["results"]) == 1


def test_a_run_reaches_the_server(server, suite_file):
    done = warpboard("run", suite_file())
    (run,) = server.api.get("/runs").json()["items"]
    assert done.returncode == 0
    assert f"{server.url}/runs/{run['id']}" in done.stderr
    assert (run["counts"], run["devices"]["cpu"]["kind"]) == ({"ok": 1}, "cpu")


def test_a_dry_run_lists_cases_and_calls_no_variant(suite_file):
    path = suite_file('bench.variant("dies", lambda: os._exit(3), on="cpu")', '{"n": [1, 2]}')
    done = warpboard("run", path, "--dry-run")
    cases = [f"mine/double {variant} n={n}" for n in (1, 2) for variant in ("good", "dies")]
    assert (done.returncode, done.stdout.splitlines()) == (0, cases)


def test_list_names_variants_and_params(suite_file):
    done = warpboard("list", suite_file('bench.variant("other", print)', '{"n": [1, 2]}'), "ceilings")
    for text in ("mine/double", "good (baseline), other", "n=1,2", "ceilings/fp16-tensor"):
        assert text in done.stdout


def test_list_keeps_shapes_together(suite_file):
    shapes = '[{"n": 1, "m": 5, "k": 9}, {"n": 2, "m": 6, "k": 9}]'
    assert "n,m=1x5,2x6 k=9" in warpboard("list", suite_file(params=shapes)).stdout


def test_the_table_gives_remedies_and_commands(suite_file):
    path = suite_file("bench.expectation = None")
    done = warpboard("run", path, "--show-commands", "--out", "-")
    assert "unchecked: No output was checked" in done.stderr
    assert f"warpboard run {path} --benchmark double --variant good --param n=4" in done.stderr


def test_against_fails_a_run_that_stays_slower_in_fresh_processes(server, suite_file, tmp_path):
    body = """
        with (HERE / "processes").open("a") as processes:
            processes.write("x")
        bench.variants.clear()
        bench.variant("good", lambda: time.sleep({}) or 2 * x, on="cpu")
    """
    assert warpboard("run", suite_file(body.format(0.002)), "--branch", "main", cwd=tmp_path).returncode == 0
    options = ("--branch", "new", "--against", "branch:main", "--report", "report.md")
    done = warpboard("run", suite_file(body.format(0.1)), *options, cwd=tmp_path)
    assert (done.returncode, (tmp_path / "processes").read_text()) == (1, "xxxx"), done.stderr
    assert "slower" in (tmp_path / "report.md").read_text()
