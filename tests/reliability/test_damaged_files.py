"""A damaged file is read or refused with a message. What is read can be stored and shown."""

import gzip
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.importers.samples import SAMPLES
from tests.kernels.graph.test_graph_files import FILES, written
from tests.reliability.furnished import FORMATS, ok, on_both
from tests.support import scaled
from warpboard.errors import InputError
from warpboard.kernels.graph.files import read_arcs

DEBRIS = (
    b"\0",
    b"\xff",
    b"\n",
    b"-",
    b'"',
    b"[",
    b"9" * 25,
    b"1e308",
    b"nan",
    b"\\ud800",
    b"\xff\xff\xff\x7f",
)
RESULT_FILES = [*map(str.encode, SAMPLES.values()), (FORMATS / "1" / "run.json").read_bytes()]
pytestmark = pytest.mark.timeout(scaled(300, 3600))


@st.composite
def damaged(draw, content):
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(content)))
        debris = draw(st.sampled_from(DEBRIS) | st.binary(max_size=4) | st.just(content[start : start + 40]))
        content = content[:start] + debris + content[start + draw(st.sampled_from([0, 1, len(debris), 30])) :]
    return content


def test_result_files_through_the_api(tmp_path, postgres):
    statuses = set()
    with on_both(tmp_path, postgres) as apis:

        @settings(max_examples=scaled(100, 5000))
        @given(st.sampled_from([*RESULT_FILES, gzip.compress(RESULT_FILES[0], mtime=0)]).flatmap(damaged))
        def send(content):
            first, second = (api.post("/imports", content=content) for api in apis)
            assert first.status_code == second.status_code < 500
            statuses.add(first.status_code)
            for run in first.json()["runs"] if first.status_code == 201 else ():
                for api in apis:
                    ok(api.get(f"/runs/{run['id']}/results"))

        send()
    assert {201, 422} <= statuses


@pytest.mark.parametrize("name", FILES)
def test_graph_files(tmp_path, name):
    content = FILES[name] if isinstance(FILES[name], bytes) else FILES[name].encode()

    @settings(max_examples=scaled(50, 2000))
    @given(damaged(content))
    def read(content):
        with suppress(InputError):
            arcs = read_arcs(written(tmp_path, name, content))
            assert len(arcs.sources) == len(arcs.targets)
            for ends in (arcs.sources, arcs.targets):
                assert ((ends >= 0) & (ends < arcs.vertices)).all()
            assert arcs.weights is None or np.isfinite(arcs.weights).all()

    read()
