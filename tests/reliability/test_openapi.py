"""Schemathesis makes requests, valid and not, for every operation of the OpenAPI document."""

import json

import httpx
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from tests.reliability.furnished import DOCUMENT, furnish, on_both
from tests.support import scaled

# Random ids would reach little but 404s.
EXISTING = {"run_id": DOCUMENT["id"], "label": "gpu0", "position": 0, "job_id": 2, "device_id": 1}
pytestmark = pytest.mark.timeout(scaled(600, 3600))


def request_of(case, existing):
    if existing and case.method != "DELETE":
        case.path_parameters = {name: EXISTING.get(name, was) for name, was in case.path_parameters.items()}
    sent = case.as_transport_kwargs(base_url="http://testserver")
    headers = {name: text.encode("latin-1") for name, text in sent["headers"].items()}
    headers.pop("Authorization", None)
    body = json.dumps(sent["json"]) if "json" in sent else sent.get("data")
    request = {"method": sent["method"], "url": sent["url"], "params": sent["params"], "headers": headers}
    return request | {"content": body if isinstance(body, str | bytes) else None}


def test_no_request_gets_a_server_error(tmp_path, postgres):
    with on_both(tmp_path, postgres) as apis:
        for api in apis:
            furnish(api)
        schema = schemathesis.openapi.from_dict(apis[0].app.openapi())
        schema.validate()
        statuses = []

        def try_out(operation):
            @settings(
                max_examples=scaled(6, 100), suppress_health_check=list(HealthCheck), phases=[Phase.generate]
            )
            @given(st.one_of(operation.as_strategy(mode) for mode in GenerationMode), st.booleans())
            def send(case, existing):
                # The token that this test itself uses.
                if str(case.path_parameters.get("token_id")) == "1":
                    return
                for api in apis:
                    try:
                        answer = api.request(**request_of(case, existing))
                    except httpx.InvalidURL:  # Longer than a client will send.
                        return
                    assert answer.status_code < 500 and answer.status_code != 401, answer.text
                    statuses.append(answer.status_code)

            send()

        for operation in schema.get_all_operations():
            try_out(operation.ok())
    assert {200, 201, 204, 404, 422} <= set(statuses)
    print(f"{len(statuses)} requests")
