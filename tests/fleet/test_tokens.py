import json

import httpx
from fastapi.testclient import TestClient

from tests.support import Server, make_run, warpboard


def test_scopes_and_revocation(api):
    made = {
        scope: api.post("/tokens", json={"name": scope, "scope": scope}).json()
        for scope in ("read", "submit")
    }

    def statuses(scope):
        headers = {"Authorization": f"Bearer {made[scope]['token']}"}
        answers = api.get("/runs", headers=headers), api.post("/runs", json=make_run(), headers=headers)
        return [answer.status_code for answer in (*answers, api.get("/tokens", headers=headers))]

    assert (statuses("read"), statuses("submit")) == ([200, 403, 403], [200, 201, 403])
    assert made["read"]["token"] not in api.get("/tokens").text
    visitor = TestClient(api.app)
    link = api.post("/signin-links", headers={"Authorization": f"Bearer {made['read']['token']}"}).json()[
        "path"
    ]
    assert visitor.get(link).status_code == 200
    assert api.delete(f"/tokens/{made['read']['id']}").status_code == 204
    assert (statuses("read"), visitor.get("/runs").status_code) == ([401] * 3, 401)
    assert api.delete("/tokens/1").status_code == 409


def test_commands_and_a_log_without_secrets(home, tmp_path):
    with (tmp_path / "log").open("w") as log, Server(home, "--log-requests", stderr=log) as server:
        secret = warpboard("token", "create", "ci [bold]", check=True).stdout.strip()
        assert "ci [bold]" in warpboard("token", "list").stdout
        assert server.api.get("/runs", headers={"Authorization": f"Bearer {secret}"}).status_code == 200
        httpx.get(server.link, trust_env=False)
        warpboard("token", "revoke", server.api.get("/tokens").json()["items"][-1]["id"], check=True)
    text = (tmp_path / "log").read_text()
    lines = [json.loads(line) for line in text.splitlines()]
    assert {("/signin", None), ("/api/v1/runs", "ci [bold]")} <= {
        (line["path"], line["caller"]) for line in lines
    }
    assert "wb_" not in text
