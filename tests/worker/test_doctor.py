import pytest

from tests.support import warpboard
from warpboard.worker.doctor import cupy_wheel


@pytest.mark.parametrize(
    ("installed", "extra", "cure"),
    [
        ([], "cuda13", "pip install '.[cuda13]'"),
        (["cupy-cuda13x"], "cuda12", "pip uninstall cupy-cuda13x && pip install '.[cuda12]'"),
        (["cupy", "cupy-cuda12x"], "cuda12", "pip uninstall cupy cupy-cuda12x && pip install '.[cuda12]'"),
        (["cupy-cuda12x"], "cuda13", ""),
    ],
)
def test_the_cure_for_each_cupy(installed, extra, cure):
    assert cupy_wheel(installed, extra).cure == cure


def test_a_card_that_cannot_be_used_is_a_problem_with_a_cure(fake_nvml):
    done = warpboard("doctor")
    assert done.returncode == 1
    for text in ("Tesla V100, driver 550.54", "pip install '.[cuda1", "warpboard serve"):
        assert text in done.stdout


def test_a_refused_token_has_a_cure(server, monkeypatch):
    monkeypatch.setenv("WARPBOARD_TOKEN", "not-a-token")
    assert "-> set WARPBOARD_TOKEN" in warpboard("doctor").stdout
