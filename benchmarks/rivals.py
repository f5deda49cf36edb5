"""Servers that take the lab's runs. Each is a function that stores a run and returns the seconds it took."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

from benchmarks.stopwatch import Http
from tests.support import ROOT, free_port, wait_for
from warpboard.params import format_value

MLFLOW_API = "/api/2.0/mlflow"
#: The most that one of its requests may hold.
MLFLOW_BATCH = 1000


def poster(http, path):
    def post(run):
        http.send("POST", path, run)
        return http.seconds

    return post


@contextmanager
def _serving(command, port, **options):
    def listening():
        if process.poll() is not None:
            raise SystemExit(f"{command[0]} ended with {process.returncode}")
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            wait_for(listening, 300)
            yield Http(f"http://127.0.0.1:{port}")
        finally:
            os.killpg(process.pid, signal.SIGTERM)


@contextmanager
def bare(url):
    port = free_port()
    with _serving([sys.executable, "-m", "benchmarks.bare", url, str(port)], port, cwd=ROOT) as http:
        yield poster(http, "/runs")


def _metrics(run):
    """One metric for each case, with a step for each sample: MLflow's cheapest way to keep them."""
    for result in run["results"]:
        key = "/".join(
            (result["benchmark"], result["variant"], *map(format_value, result["params"].values()))
        )
        for step, sample in enumerate(result["metrics"]["time"]["samples"]):
            yield {"key": key, "value": sample, "timestamp": 0, "step": step}


@contextmanager
def mlflow(program, url, folder):
    """Three kinds of request make a run: create, batches of metrics, and finish."""
    port = free_port()
    url = url.replace("postgresql:", "postgresql+psycopg:")
    command = [program, "server", "--backend-store-uri", url, "--port", str(port), "--workers", "1"]
    quiet = {"MLFLOW_DISABLE_TELEMETRY": "true", "DO_NOT_TRACK": "true"}
    environment = os.environ | quiet | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with (
        (folder / "mlflow.log").open("w") as log,
        _serving(command, port, env=environment, cwd=folder, stdout=log, stderr=log) as http,
    ):

        def post(run):
            created = http.json("POST", f"{MLFLOW_API}/runs/create", {"experiment_id": "0"})
            own, seconds = {"run_id": created["run"]["info"]["run_id"]}, http.seconds
            metrics = list(_metrics(run))
            for start in range(0, len(metrics), MLFLOW_BATCH):
                batch = own | {"metrics": metrics[start : start + MLFLOW_BATCH]}
                http.send("POST", f"{MLFLOW_API}/runs/log-batch", batch)
                seconds += http.seconds
            http.send("POST", f"{MLFLOW_API}/runs/update", own | {"status": "FINISHED"})
            return seconds + http.seconds

        yield post
