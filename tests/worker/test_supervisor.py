import threading

from warpboard.worker.request import Request
from warpboard.worker.supervisor import Supervisor, measure_again


def labels(results):
    return [result.label.removeprefix("mine/double ") for result in results]


def results_of(path, **options):
    with Supervisor(Request((str(path),), iterations=1, **options)) as supervisor:
        return [result for _, result in supervisor.measure() if result]


def test_a_shard_and_a_second_look_take_only_their_cases(suite_file):
    path = suite_file('bench.variant("other", lambda: x + x, on="cpu")', '{"n": [1, 2, 3, 4]}')
    results = results_of(path, shard=(1, 2))
    assert labels(results) == ["good n=2", "other n=2", "good n=4", "other n=4"]
    assert labels(measure_again(Request((str(path),)), results[1:3])) == ["other n=2", "good n=4"]
    assert results_of(path, shard=(4, 5)) == []


def test_steps_that_come_to_the_same_case_measure_it_once(suite_file, tmp_path):
    body = """
        bench.params["n"] = "rewritten"
        bench.prepare("noted", lambda: (HERE / f"prepared-{n}").touch() or (lambda: 2 * x), on="cpu")
        if n == 3:
            bench.skip("too large")
    """
    results = results_of(suite_file(body, '{"n": [1, 2, 3]}'))
    assert labels(results) == [f"{variant} n=rewritten" for variant in ("good", "noted", "setup")]
    assert [path.name for path in tmp_path.glob("prepared-*")] == ["prepared-1"]


def test_a_variant_that_lacks_memory_beside_its_rivals_is_measured_after_them(suite_file):
    body = """
        import weakref
        held = weakref.WeakSet()
        def hungry():
            if held:
                raise MemoryError
            held.add(run := lambda: 2 * x)
            return run
        bench.prepare("first", hungry, on="cpu")
        bench.prepare("second", hungry, on="cpu")
        bench.variant("never", lambda: np.empty(2**50), on="cpu")
    """
    statuses = {result.variant: result.status for result in results_of(suite_file(body))}
    assert statuses == {"good": "ok", "first": "ok", "second": "ok", "never": "failed"}


def test_abort_from_another_thread_blames_nobody(suite_file):
    path = suite_file("time.sleep(60 * (n == 2))", '{"n": [1, 2, 3]}')
    with Supervisor(Request((str(path),))) as supervisor:
        for index, _ in supervisor.measure():
            if index == 1:
                threading.Timer(0.1, supervisor.abort).start()
    assert labels(supervisor.results) == ["good n=1"]
