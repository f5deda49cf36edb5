import shlex

import pytest

from tests.app.views.reading import stats, view


def test_the_v100_first_wins_at_the_published_sizes(published):
    rows = view(published, "offload", table="break_even")
    first_wins = {row["benchmark"]: row["with_transfers"] for row in rows}
    assert first_wins == {"sort": 1e5, "sum": 1e5, "max": 1e5, "count_if": 1e7, "transform": 1e7}
    assert all(row["cpu"].startswith("stl on") for row in rows)
    largest = view(published, "offload", benchmark="sort", table="sizes")[-1]
    assert (int(largest["speedup"]), int(largest["speedup_resident"])) == (58, 102)


def test_the_orins_edge_offset_does_not_scale_and_its_stages_total_28_73_ms(published):
    found = view(published, "scaling")
    assert (stats(found)["Does not scale"], stats(found)["Total at the best settings"]) == (
        "edge_offset",
        "28.73 ms",
    )
    morton = found["tables"][0]["rows"][0]
    assert (morton["stage"], morton["best_setting"], morton["saturation"]) == ("morton", 16, 16)
    assert morton["efficiency"] == pytest.approx(6.55 / 0.706 / 16)


def test_the_two_sorts_share_only_a_name(published):
    found = view(published, "devices")
    assert found["charts"] == []
    rows = {row["device"]: row for row in view(published, "devices", table="namesakes")}
    assert rows["Orin"]["differs"] == "n=2,073,600 points=uniform"
    assert (rows["Orin"]["rate"], rows["Tesla V100"]["rate"]) == ("418 Mitems/s", "543 Mitems/s")
    assert shlex.split(rows["Orin"]["command"]) == [
        *("warpboard", "run", "octree", "--benchmark", "sort"),
        *("--param", "n=2073600", "--param", "points=uniform"),
    ]
