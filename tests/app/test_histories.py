"""Which points a history holds. tests/regression has its change points."""

import itertools

import pytest

from tests.support import make_result, make_run

#: The sizes that each branch measures on each device, in two runs.
MEASURED = {("main", "A"): (1, 2, 3), ("main", "B"): (2, 4), ("topic", "A"): (3, 5), ("topic", "B"): (1, 2)}


@pytest.mark.parametrize("limit", [1, 200])
def test_filters_and_pages_admit_exactly_their_points(api, limit):
    for ((branch, device), sizes), number in itertools.product(MEASURED.items(), (0, 1)):
        # The second run has its cases in another order, and one more.
        results = [make_result(params={"n": n}) for n in (sizes, (9, *reversed(sizes)))[number]]
        fields = {"devices": {"gpu0": {"name": device}}, "source": {"branch": branch}}
        api.post(
            "/runs", json=make_run(*results, id=f"{branch}{device}{number}", **fields)
        ).raise_for_status()
    for branch, device, size in itertools.product(("main", "topic"), (None, "A", "B"), (None, 2)):
        filters = {"branch": branch, "device": device, "param.n": size, "limit": limit}
        query, found = {name: value for name, value in filters.items() if value} | {"cursor": ""}, []
        while query["cursor"] is not None:
            page = api.get("/history", params=query).json()
            query["cursor"] = page["next"]
            found += [
                (item["params"]["n"], [point["run_id"] for point in item["points"]]) for item in page["items"]
            ]
        assert found == sorted(
            (n, [f"{branch}{card}{number}" for number in ((1,) if n == 9 else (0, 1))])
            for card in ([device] if device else "AB")
            for n in (*MEASURED[branch, card], 9)
            if size in (None, n)
        )


def test_chosen_runs_take_the_place_of_the_branch(api):
    for name, branch in zip("abc", ("main", "main", "topic"), strict=True):
        api.post("/runs", json=make_run(id=name, source={"branch": branch}))
    (series,) = api.get("/history", params={"run": ["a", "c"]}).json()["items"]
    assert [point["run_id"] for point in series["points"]] == ["a", "c"]
    assert api.get("/history", params={"run": "d"}).status_code == 404
