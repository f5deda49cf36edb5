import json
import shutil

from tests.support import Server, make_run, warpboard

SUM = ("primitives", "--benchmark", "sum", "--variant", "cpu", "--param", "n=100")


def test_an_offline_run_is_pushed_later_from_elsewhere(home, tmp_path, monkeypatch):
    done = warpboard("run", *SUM)
    (kept,) = (home / "spool").glob("*.json")
    assert (done.returncode, f"{kept}; `warpboard push`" in done.stderr) == (0, True)
    carried = shutil.copytree(home / "spool", tmp_path / "carried")
    (carried / "bad.json").write_text(json.dumps(make_run(colour="red")))
    with Server(home) as server:
        monkeypatch.setenv("WARPBOARD_TOKEN", "not-a-token")
        assert "401" in warpboard("push", carried).stderr
        assert len(list(carried.glob("*.json"))) == 2
        monkeypatch.delenv("WARPBOARD_TOKEN")
        assert warpboard("push", carried).returncode == 2
        assert sorted(path.name for path in carried.rglob("*.*")) == ["bad.json", "bad.reason.txt"]
        assert "colour" in (carried / "refused/bad.reason.txt").read_text()
        assert "Sent 1 of 1" in warpboard("push").stdout
        assert len(server.api.get("/runs").json()["items"]) == 1
