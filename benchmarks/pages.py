"""How soon the dashboard draws, in Chromium, with the examples and with a crowded database.

    python -m benchmarks.pages [--repeats 7]

A load is timed from the start of navigation with a warm cache, and a change from the control's event. Each
ends with the frame after the page's first chart is drawn. A new run in every suite makes the server read
all its results again. The crowd is synthetic.
"""

import argparse
import itertools
import os
import random
import shutil
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from tests.support import Server, make_result, make_run

# A page, and the control that is switched between its first two options.
EXAMPLE_PAGES = {
    "/": None,
    "/explore?suite=gemm&benchmark=hgemm": "y",
    "/devices": "match",
    "/offload": "benchmark",
    "/scaling?suite=octree": "sweep",
    "/winners?suite=primitives": "benchmark",
    "/roofline": "suite",
}
CROWDED_PAGES = {
    "/": None,
    "/explore?suite=team-0&benchmark=kernel-0": "y",
    "/devices?suite=team-0": "match",
    "/offload?suite=team-1": "benchmark",
    "/scaling?suite=team-2": "sweep",
    "/winners?suite=team-0": "benchmark",
    "/roofline?suite=team-0": "device",
    "/runs/huge": "status",
    "/devices": "match",
    "/explore?suite=tuning": "yscale",
}
COLUMNS = "Load, ms | Change, ms | Load after a new run, ms |\n|---|---|---|---|"
DRAWN = """async (start) => {
  const ready = () => document.readyState !== "loading" && !document.querySelector("main[aria-busy]")
    && (!document.querySelector(".chart") || document.querySelector(".chart").dataset.drawn > start);
  do await new Promise(requestAnimationFrame); while (!ready());
  return performance.now() - start;
}"""
CHANGE = f"""(name) => {{
  const select = document.getElementById(`control-${{name}}`);
  select.selectedIndex = select.selectedIndex ? 0 : 1;
  const start = performance.now();
  select.dispatchEvent(new Event("change", {{bubbles: true}}));
  return ({DRAWN})(start);
}}"""


def crowd_result(chance, team, kernel, variant, size, setting, speed):
    seconds = 3e-6 + size / speed / (1 + variant / 4 + chance.random()) * 1e-9
    params = {"n": size, "dtype": ("fp16", "fp32")[setting]}
    if team == 2:
        params, seconds = {"n": 2**20, "grid_size": size >> 10 << setting}, 1e-4 * (1 + kernel + 2**15 / size)
        params["tile"] = setting
    result = make_result(f"kernel-{kernel}", [seconds * chance.gauss(1, 0.02) for _ in range(10)])
    if team == 1:
        result["metrics"] |= {phase: {"unit": "s", "value": 1e-5 + size * 4e-10} for phase in ("h2d", "d2h")}
    return result | {
        "suite": f"team-{team}",
        "variant": f"variant-{variant}",
        "params": params,
        "work": {"flops": params["n"] * 50 * (kernel + 1), "bytes": params["n"] * 8},
        "baseline": "variant-0",
        "ceiling": "fp32",
        "status": chance.choices(("ok", "wrong", "failed", "skipped"), (97, 1, 1, 1))[0],
    }


def crowd():
    """8 suites on 6 devices, three times over, and one run of 100,000 results."""
    chance = random.Random(0)
    for day, team, card in itertools.product(range(1, 4), range(8), range(6)):
        cases = itertools.product(range(5), range(6), [2**power for power in range(10, 26, 2)], range(2))
        results = [crowd_result(chance, team, *case, speed=1 + card) for case in cases]
        on_cpu = [result for result in results if team == 1 and result["variant"] == "variant-0"]
        results += [
            make_result(result["benchmark"], result["params"]["n"] * 3e-9, device="cpu", variant="cpu")
            | {"suite": "team-1", "params": result["params"]}
            for result in on_cpu
        ]
        if team == 0:
            results.append(make_result("fp32", 1, suite="ceilings", work={"flops": 1e12 * (1 + card)}))
            results.append(make_result("copy", 1, suite="ceilings", work={"bytes": 3e10 * (1 + card)}))
        devices = {"gpu0": {"name": f"Card {card}", "kind": "gpu"}, "cpu": {"name": "Host", "kind": "cpu"}}
        source = {"commit": f"{chance.getrandbits(160):040x}", "branch": "main"}
        yield make_run(
            *results, devices=devices, source=source, started_at=f"2026-03-0{day}T0{team}:0{card}:00Z"
        )
    sweep = [
        make_result(
            f"sweep-{index // 20_000}", chance.uniform(1e-5, 2e-5), suite="tuning", params={"config": index}
        )
        for index in range(100_000)
    ]
    sweep[0]["status"] = "failed"
    yield make_run(*sweep, id="huge", started_at="2026-03-01T00:00:00Z")


def touch_every_suite(api):
    """Outdates all that the server remembers, and leaves the results as they were."""
    suites = {item["suite"] for item in api.get("/benchmarks").json()["items"]}
    run = make_run(*(make_result(suite=suite) for suite in suites))
    api.post("/runs", json=run).raise_for_status()
    api.delete(f"/runs/{run['id']}").raise_for_status()


def measure(page, server, pages, repeats):
    for path, control in pages.items():
        loads, changes, fresh = [], [], []
        for _ in range(repeats + 2):
            page.goto(server.url + path)
            loads.append(page.evaluate("window.drawn"))
        for _ in range(2 * repeats if control else 0):
            page.wait_for_timeout(500)
            changes.append(page.evaluate(CHANGE, control))
        for _ in range(3):
            touch_every_suite(server.api)
            page.goto(server.url + path)
            fresh.append(page.evaluate("window.drawn"))
        change = f"{median(changes):.0f}" if changes else ""
        print(f"| `{path}` | {median(loads[2:]):.0f} | {change} | {median(fresh):.0f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=7)
    repeats = parser.parse_args().repeats
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        # Only a profile on disk caches compiled scripts, as a user's browser does.
        browser = playwright.chromium.launch_persistent_context(
            Path(folder) / "profile",
            executable_path=shutil.which("chromium"),
            viewport={"width": 1360, "height": 860},
        )
        page = browser.new_page()
        page.add_init_script(f"window.drawn = ({DRAWN})(0)")
        with Server(Path(folder) / "home", "--examples") as server:
            server.sign_in(page)
            print(f"| With the examples | {COLUMNS}")
            measure(page, server, EXAMPLE_PAGES, repeats)
            stored = sum(
                server.api.post("/runs", json=run).raise_for_status().json()["results"] for run in crowd()
            )
            print(f"\n| With {stored:,} more results | {COLUMNS}")
            measure(page, server, CROWDED_PAGES, repeats)
    print(f"\n{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
