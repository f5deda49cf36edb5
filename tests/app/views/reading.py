"""Small results for the views, and ways to read their answers."""

from tests.support import make_result

TWO_SIDES = {"gpu0": {"name": "Test GPU", "kind": "gpu"}, "cpu": {"name": "Test CPU", "kind": "cpu"}}


def view(api, name, **query):
    answer = api.get(f"/views/{name}", params=query)
    assert answer.status_code == 200, answer.text
    return answer.json()


def lines(chart):
    return {
        trace["name"]: list(zip(trace["x"], trace["y"], strict=True))
        for trace in chart["data"]
        if "name" in trace
    }


def stats(found):
    return {stat["label"]: stat["value"] for stat in found["stats"]}


def timed(variant, time, **params):
    return make_result(time=time, variant=variant, params=params)


def on(name, kind="gpu"):
    return {"gpu0": {"name": name, "kind": kind}}
