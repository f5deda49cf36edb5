"""A made-up lab's runs, with every field that the worker writes: 25 suites of 200 cases, on 20 devices.

Each day has one commit, at which every suite is measured on every device. Every tenth commit is on a branch.
"""

import hashlib
import itertools
import uuid
from datetime import datetime, timedelta, timezone

import numpy as np

SUITES, DEVICES, SAMPLES = 25, 20, 20
#: Devices whose numbers are equal modulo this are equally fast.
SPEEDS = 4
BENCHMARKS = ("gather", "reduce", "stencil", "transpose")
VARIANTS = ("library", "naive", "tiled", "vectorised", "fused")
SIZES, DTYPES = [2**power for power in range(16, 26, 2)], ("float16", "float32")
CASES = list(itertools.product(BENCHMARKS, SIZES, DTYPES, VARIANTS))
ENVIRONMENT = {
    "warpboard": "0.1.0",
    "python": "3.12.3",
    "os": "Linux-6.8.0-51-generic-x86_64-with-glibc2.39",
    "driver": "580.178.04",
    "cuda": "13.2",
    "nvrtc": "13.0",
    "numpy": "2.5.2",
    "cupy": "14.2.0",
    "scipy": "1.18.1",
}


def suite_name(suite):
    return f"suite{suite:02}"


def benchmark_name(suite, benchmark):
    return f"{benchmark}{suite:02}"


def device_name(device):
    return f"Card {device:02}"


def branch_of(day):
    return f"topic-{day}" if day % 10 == 5 else "main"


def commit_of(day):
    return hashlib.sha1(str(day).encode()).hexdigest()


def run_id(day, suite, device):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, f"{day} {suite} {device}"))


def step_day(suite):
    """From this day on, one case in twenty of every third suite is a tenth slower."""
    return 12 + 10 * (suite // 3) if suite % 3 == 0 else None


def header(day, suite, device):
    committed = datetime(2025, 1, 1, tzinfo=timezone.utc) + timedelta(days=day)
    started = committed + timedelta(minutes=suite, seconds=device)
    properties = {
        "sm_count": 60 + 4 * device,
        "compute_capability": "9.0",
        "memory_bytes": 85017493504,
        "l2_bytes": 52428800,
        "power_limit_w": 700.0,
        "max_sm_clock_mhz": 1980,
        "max_memory_clock_mhz": 2619,
        "memory_bus_bits": 5120,
    }
    card = {"name": device_name(device), "kind": "gpu", "machine": f"rig-{device}", "properties": properties}
    return {
        "format": 1,
        "id": run_id(day, suite, device),
        "started_at": started.isoformat(),
        "host": f"node-{device}",
        "devices": {"gpu0": card},
        "source": {"commit": commit_of(day), "branch": branch_of(day), "committed_at": committed.isoformat()},
        "environment": ENVIRONMENT,
    }


def results(day, suite, device):
    chance, name = np.random.default_rng([day, suite, device]), suite_name(suite)
    stepped = step_day(suite) is not None and day >= step_day(suite)
    habits = np.random.default_rng([suite, device % SPEEDS]).uniform(1, 3, len(CASES))
    for index, (benchmark, n, dtype, variant) in enumerate(CASES):
        benchmark = benchmark_name(suite, benchmark)
        level = (3e-6 + n * 1e-11) * habits[index] * (1.1 if stepped and index % 20 == 7 else 1)
        # Whole nanoseconds, as CUPTI gives them, but without its steps of 32, which would compress better.
        samples = (level * chance.normal(1, 0.004) * chance.normal(1, 0.01, SAMPLES)).round(9).tolist()
        time = {"unit": "s", "value": float(np.median(samples)), "samples": samples}
        copies = {
            phase: {"unit": "s", "value": round(1e-5 + n * 8e-11 * chance.normal(1, 0.01), 9)}
            for phase in (("h2d", "d2h") if suite % 5 == 1 else ())
        }
        power, heat, error = chance.uniform((120, 40, 0), (690, 70, 1e-4)).tolist()
        yield {
            "suite": name,
            "benchmark": benchmark,
            "variant": variant,
            "params": {"n": n, "dtype": dtype, "layout": "rows"},
            "device": "gpu0",
            "status": "ok",
            "work": {"flops": n * 24, "bytes": n * 8},
            "metrics": {"time": time} | copies,
            "conditions": {"timer": "cupti", "cache": "cold"},
            "check": {"error": error, "tolerance": 2**-10},
            "baseline": VARIANTS[0],
            "ceiling": "fp32",
            "protocol": {"samples": SAMPLES, "stopped_by": "precision"},
            "telemetry": {
                "sm_clock_mhz": 1980,
                "min_sm_clock_mhz": 1980 - 15 * int(power > 600),
                "memory_clock_mhz": 2619,
                "power_w": round(power, 2),
                "temperature_c": int(heat),
                "peak_memory_bytes": 1391263744 + n * 8,
                "other_processes": 0,
                "call_memory_bytes": n * 4,
            },
            "reproduce": f"warpboard run {name} --benchmark {benchmark} --variant {variant} "
            f"--param n={n} --param dtype={dtype} --param layout=rows",
        }


def run(day, suite, device, length=None):
    return header(day, suite, device) | {
        "results": list(itertools.islice(results(day, suite, device), length))
    }


def whole_run(day, device, suites):
    """Many suites in one run, which takes the id of a suite after the last."""
    measured = [result for suite in range(suites) for result in results(day, suite, device)]
    return header(day, SUITES, device) | {"results": measured}


def ceilings_run(device):
    second = {"time": {"unit": "s", "value": 1.0}}
    speed = 1 + device % SPEEDS
    measured = [
        {"suite": "ceilings", "benchmark": name, "device": "gpu0", "work": work, "metrics": second}
        for name, work in (("fp32", {"flops": 2e13 * speed}), ("copy", {"bytes": 1e12 * speed}))
    ]
    return header(0, SUITES + 1, device) | {"results": measured}


def sweep_run(device):
    """Eight stages at twelve grid sizes, for the page on scaling."""
    measured = [
        {
            "suite": "pipeline",
            "benchmark": f"stage{stage}",
            "params": {"n": 2**20, "grid_size": 2**power},
            "device": "gpu0",
            "metrics": {"time": {"unit": "s", "value": 1e-5 * (1 + stage + 2 ** (9 - power))}},
        }
        for stage, power in itertools.product(range(8), range(12))
    ]
    return header(0, SUITES + 2, device) | {"results": measured}
