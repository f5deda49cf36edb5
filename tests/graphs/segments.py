"""Segment results with made-up times, for which the best plan is known."""

from tests.support import make_result, make_run

DEVICES = {"gpu0": {"name": "Test GPU", "kind": "gpu"}, "cpu": {"name": "Test <b>CPU</b>", "kind": "cpu"}}
#: Milliseconds for three segments. Alone the GPU needs 2 + 3 + 4; with the CPU on the last, 5.
MILLIS = {("gpu0", "warp"): (2, 3, 9), ("gpu0", "thread"): (8, 6, 4), ("cpu", "cpu-pull"): (30, 20, 5)}


def segment_run(benchmark="bfs_segment", transfer=0.0, **graph):
    results = []
    for epoch in ({"epoch": 0}, {"epoch": 1}) if benchmark == "bfs_segment" else ({},):
        for (device, variant), times in MILLIS.items():
            for segment, millis in enumerate(times):
                shape = {"threads": 16} if device == "cpu" else {"blocks": 64, "threads": 256}
                result = make_result(
                    benchmark,
                    millis / 1e3,
                    suite="graph",
                    variant=variant,
                    device=device,
                    params={"segments": 3, "segment": segment, **epoch, **shape, **graph},
                    work={"edges": 3e6},
                    info={
                        "start": 10 * segment,
                        "end": 10 * segment + 10,
                        "avg_deg": 6e5,
                        "num_edges": 6 * 10**6,
                        "min_deg": 1,
                        "max_deg": 10**6,
                    },
                )
                if device != "cpu":
                    result["metrics"] |= {
                        name: {"unit": "s", "value": transfer} for name in ("send", "receive")
                    }
                results.append(result)
    return make_run(*results, devices=DEVICES)
