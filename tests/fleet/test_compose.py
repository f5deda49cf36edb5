"""The Compose file and the images' commands, without a Docker engine."""

import json
import os
import re
import shutil
import subprocess
from contextlib import ExitStack

import httpx
import pytest

from tests.support import ROOT, borrowing_environment, free_port, missing, wait_for, warpboard


def configuration(*arguments, **variables):
    if not shutil.which("docker-compose"):
        missing("docker-compose is not on the PATH")
    command = ["docker-compose", *arguments, "config", "--format", "json"]
    return json.loads(subprocess.check_output(command, cwd=ROOT, env=os.environ | variables))["services"]


def test_the_port_is_private_and_the_gpu_optional():
    services = configuration()
    assert services.keys() == {"secrets", "db", "server", "cpu-worker"}
    assert [port["host_ip"] for service in services.values() for port in service.get("ports", [])] == [
        "127.0.0.1"
    ]
    services = configuration("--profile", "gpu", WARPBOARD_CUDA="12", WARPBOARD_BIND="0.0.0.0")
    assert services["server"]["ports"][0]["host_ip"] == "0.0.0.0"
    assert services["gpu-worker"]["build"]["args"] == {"EXTRAS": "cuda12"}
    assert [name for name, service in services.items() if "healthcheck" not in service] == ["secrets"]


def install_as_the_image_does(source, environment):
    source.mkdir()
    for name in re.findall(r"^!(.+)$", (ROOT / ".dockerignore").read_text(), re.MULTILINE):
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    borrowing_environment(environment)
    (install,) = re.findall(r"^RUN (pip .+)$", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    # pip reads this variable as "isolate the build: no".
    variables = {"EXTRAS": "postgres", "PIP_NO_BUILD_ISOLATION": "0"}
    subprocess.run(
        ["sh", "-c", f"{environment}/bin/python -m {install}"],
        cwd=source,
        env=os.environ | variables,
        check=True,
    )


@pytest.mark.timeout(600)
def test_the_services_start_and_run_a_job(postgres, tmp_path):
    port = free_port()
    services = configuration(WARPBOARD_PORT=str(port))
    programs = tmp_path / "environment/bin"
    install_as_the_image_does(tmp_path / "source", programs.parent)

    def launch(name, command=None):
        """Runs a service's command, with its folders and host names moved onto this machine."""

        def here(text):
            text = re.sub(r"/(source|secrets)\b", rf"{tmp_path}/\1", text).replace(
                "/data/", f"{tmp_path}/{name}/"
            )
            text = text.replace("@db/warpboard", f"@/warpboard?host={postgres.folder}")
            return text.replace("//server:", "//127.0.0.1:").replace("0.0.0.0", "127.0.0.1")

        variables = {key: here(value) for key, value in services[name].get("environment", {}).items()}
        variables |= {"PATH": f"{programs}:{os.environ['PATH']}", "WARPBOARD_HOME": str(tmp_path / name)}
        words = [here(word) for word in command or services[name]["command"]]
        return subprocess.Popen(
            words, env=os.environ | variables, cwd=tmp_path, stdout=subprocess.PIPE, text=True
        )

    def healthy(name):
        kind, *check = services[name]["healthcheck"]["test"]
        return launch(name, ["sh", "-c", *check] if kind == "CMD-SHELL" else check).wait() == 0

    for folder in ("database", "worker"):
        (tmp_path / "secrets" / folder).mkdir(parents=True)
    assert launch("secrets").wait() == 0
    password = (tmp_path / "secrets/database/password").read_text()
    assert launch("secrets").wait() == 0
    rules = postgres.folder / "data/pg_hba.conf"
    rules.write_text("local all warpboard scram-sha-256\n" + rules.read_text())
    postgres.execute(f"CREATE ROLE warpboard LOGIN PASSWORD '{password}'")
    postgres.create_database("warpboard", "OWNER warpboard")
    postgres.execute("SELECT pg_reload_conf()")
    with ExitStack() as stack:
        assert not healthy("cpu-worker")
        for name in ("server", "cpu-worker"):
            process = stack.enter_context(launch(name))
            stack.callback(process.terminate)
            wait_for(lambda name=name: healthy(name))
            if name == "server":
                link = [process.stdout.readline() for _ in range(2)][1].split()[-1]
        assert httpx.get(link, trust_env=False).status_code == 303
        job = ("job", "submit", "primitives", "--benchmark", "max", "--param", "n=100", "--wait")
        done = warpboard(*job, env=os.environ | {"WARPBOARD_HOME": str(tmp_path / "server")})
        assert (done.returncode, "compose-cpu/" in done.stdout) == (0, True)
