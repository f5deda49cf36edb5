from tests.app.views.reading import TWO_SIDES, on, timed, view
from tests.support import make_result, submit


def test_close_ceilings_share_a_caption(api):
    for name, rate in (("A", 100), ("B", 97), ("C", 60)):
        kernels = [timed("a", 1, n=n) | {"work": {"flops": 30 * n}, "ceiling": "fp32"} for n in (1, 2)]
        submit(
            api, make_result("fp32", 1, suite="ceilings", work={"flops": rate}), *kernels, devices=on(name)
        )
    shapes = view(api, "explore", suite="default")["charts"][0]["layout"]["shapes"]
    assert [shape["label"]["text"] for shape in shapes] == ["fp32 ceiling, A, B", "", "fp32 ceiling, C"]


def test_offload_is_against_the_cpu_of_the_same_run(api):
    gpu = timed("gpu", 1, n=1)
    gpu["metrics"] |= {"h2d": {"unit": "s", "value": 2}, "d2h": {"unit": "s", "value": 1}}
    submit(
        api,
        gpu,
        *(timed(name, time, n=1) | {"device": "cpu"} for name, time in (("host", 8), ("slow", 9))),
        devices=TWO_SIDES,
    )
    submit(api, timed("host", 100, n=1) | {"device": "cpu"}, devices=TWO_SIDES)
    (row,) = view(api, "offload", table="sizes")
    assert (row["cpu"], row["speedup"], row["speedup_execution"]) == (8, 2, 8)


def test_the_roofline_uses_the_devices_own_ceilings(api):
    kernel = make_result(time=1, work={"flops": 50, "bytes": 25}, ceiling="fp32")
    submit(api, kernel)
    assert view(api, "roofline")["notes"][0]["command"] == "warpboard run ceilings"
    for name, scale in (("Test GPU", 1), ("Other GPU", 7)):
        roofs = {"fp32": {"flops": 200 * scale}, "copy": {"bytes": 40 * scale}, "h2d": {"bytes": 999}}
        results = [make_result(roof, 1, suite="ceilings", work=work) for roof, work in roofs.items()]
        submit(api, *results, devices={"gpu0": {"name": name, "kind": "gpu"}})
    (row,) = view(api, "roofline", device="Test GPU", table="results")
    assert (row["intensity"], row["ceiling_share"], row["bound"]) == (2, 0.25, "memory")
