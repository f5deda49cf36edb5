"""Every REST route and page, asked about suites, cases, devices and runs drawn at random."""

import uuid
from urllib.parse import urlencode

import orjson

from benchmarks import importing, lab
from tests.graphs.segments import segment_run
from warpboard.jobs import LEASE_HEADER

API = "/api/v1"
IDLE_WORKER = {"name": "timed", "device": {"name": "Card"}, "suites": ["timed"], "lease_seconds": 600}
_VIEWS = (
    "explore?suite={suite}&benchmark={benchmark}",
    "explore?suite={suite}&benchmark={benchmark}&branch={branch}",
    "explore?suite={suite}&benchmark={benchmark}&run={run}",
    *(f"{name}?suite={{suite}}" for name in ("devices", "offload", "scaling", "winners", "roofline")),
)
_SHARED = (
    "runs",
    "runs?q={commit}",
    "runs?q={benchmark}",
    "runs?q=nowhere",
    "runs/{run}/results/{position}",
    "compare?base={earlier}&new={run}",
    "compare?base=branch:main&new={run}",
    "compare?base=branch:main&new={whole}",
    "history?benchmark={benchmark}",
    "history?benchmark={benchmark}&device={device}",
    "history?benchmark={benchmark}&branch={branch}",
    "regressions",
    "plan",
    "jobs",
    "workers",
    "tokens",
)
PAGES = [
    f"/{path}"
    for path in (
        *("", *_VIEWS, "devices", "winners", "roofline", "runs/{run}", "runs/{whole}", *_SHARED),
        *("import", "devices/manage", "signin"),
    )
]
READS = [
    f"{API}/{path}"
    for path in (
        *("runs/{run}", "runs/{run}?samples=true", "runs/{whole}", "runs/{run}/results"),
        *("history?{case}&device={device}", "history?{case}", *_SHARED),
        *(
            "results",
            "results?{case}",
            "results?benchmark={benchmark}",
            "results?suite={suite}&device={device}",
        ),
        *("benchmarks", "devices", "device-aliases", "thresholds", "views/overview"),
        *(f"views/{view}" for view in _VIEWS),
    )
] + ["/healthz"]


class Visitor:
    def __init__(self, http, size, chance, record):
        self._http, self._size, self._chance, self._record = http, size, chance, record
        self._day = size.days + 2
        segments = segment_run() | {"id": "segments", "started_at": lab.header(0, 0, 0)["started_at"]}
        for run in (segments, *map(lab.sweep_run, range(size.devices))):
            http.send("POST", f"{API}/runs", run)

    def draw(self):
        """What a path may name, and the numbers of its suite and device."""
        chance, size = self._chance, self._size
        day, suite, device = (
            chance.randrange(1, size.days),
            chance.randrange(size.suites),
            chance.randrange(size.devices),
        )
        benchmark, n, dtype, variant = chance.choice(lab.CASES)
        benchmark = lab.benchmark_name(suite, benchmark)
        return {
            "numbers": (suite, device),
            "suite": lab.suite_name(suite),
            "benchmark": benchmark,
            "case": urlencode(
                {"benchmark": benchmark, "variant": variant, "param.n": n, "param.dtype": dtype}
            ),
            "device": lab.device_name(device).replace(" ", "+"),
            "run": lab.run_id(day, suite, device),
            "earlier": lab.run_id(day - 1, suite, device),
            "whole": lab.run_id(size.days + 1, lab.SUITES, 0),
            "position": chance.randrange(len(lab.CASES)),
            "commit": lab.commit_of(day)[:8],
            "branch": lab.branch_of(chance.randrange(5, size.days, 10)),
        }

    def new_run(self, numbers=None, length=None):
        self._day += 1
        return lab.run(self._day, *(numbers or self.draw()["numbers"]), length) | {"id": str(uuid.uuid4())}

    def read(self, path, repeats):
        """A result of the suite arrives before each request, so that no answer is a remembered one."""
        for repeat in range(repeats + 1):
            drawn = self.draw()
            self._http.send("POST", f"{API}/runs", self.new_run(drawn["numbers"], length=1))
            self._http.send("GET", path.format(**drawn))
            if repeat:
                self._record(f"GET {path}", self._http.seconds)

    def _timed(self, request, body=None, headers=None, **names):
        method, path = request.split()
        answer = self._http.send(method, API + path.format(**names), body, headers)
        self._record(f"{method} {API}{path}", self._http.seconds)
        return answer

    def _json(self, *request, **names):
        return orjson.loads(self._timed(*request, **names))

    def write(self):
        """The remaining routes once each, undoing what would disturb the next measurement."""
        self._use_fleet()
        token = self._json("POST /tokens", {"name": "timed"})
        self._timed("DELETE /tokens/{id}", id=token["id"])
        self._timed("POST /signin-links")
        self._timed("POST /signout")
        self._timed("GET /report?suite={suite}", **self.draw())
        self._timed("POST /compare", {"run": self.new_run()})
        self._use_run(self.new_run())
        newest = self._http.json("POST", f"{API}/runs", self.new_run())["id"]
        self._timed("DELETE /runs/{newest}", newest=newest)
        table = importing.FILES["csv"](1000).replace("kernel0", uuid.uuid4().hex).encode()
        (imported,) = self._json("POST /imports?name=table.csv", table)["runs"]
        self._timed("GET /runs/{run}/original", run=imported["id"])
        self._http.send("DELETE", f"{API}/runs/{imported['id']}")
        self._timed("PUT /thresholds/{benchmark}", {"percent": 3}, benchmark="timed")
        self._timed("DELETE /thresholds/{benchmark}", benchmark="timed")
        self._timed("DELETE /examples")

    def _use_run(self, document):
        run, name = document["id"], document["devices"]["gpu0"]["name"]
        self._timed("POST /runs", document)
        self._timed("PUT /runs/{run}/note", {"note": "timed"}, run=run)
        self._timed("POST /runs/{run}/tags", {"tag": "timed"}, run=run)
        self._timed("DELETE /runs/{run}/tags?name=timed", run=run)
        self._timed("PUT /runs/{run}/original", b"output", run=run)
        changed = self._http.json("GET", f"{API}/regressions")["items"][0]["run_id"]
        self._timed("POST /runs/{run}/acknowledgements", {}, run=changed)
        self._timed("DELETE /runs/{run}/acknowledgements", run=changed)
        self._timed("PUT /runs/{run}/devices/{label}", {"name": "Spare"}, run=run, label="gpu0")
        self._timed("POST /device-aliases", {"alias": "Spare", "name": name})
        self._timed("DELETE /device-aliases?alias=Spare")
        spare = next(d for d in self._http.json("GET", f"{API}/devices")["items"] if d["name"] == "Spare")
        self._timed("PUT /devices/{id}/name", {"name": "SPARE"}, id=spare["id"])
        self._http.send("PUT", f"{API}/devices/{spare['id']}/name", {"name": "Spare"})
        self._http.send("DELETE", f"{API}/runs/{run}")

    def _use_fleet(self):
        worker = self._json("POST /workers", IDLE_WORKER)["id"]
        endings = {"run": self.new_run(), "failure": {"message": "timed"}, "cancel": None}
        for ending, body in endings.items():
            self._timed("POST /jobs", {"suite": "timed"})
            job = self._json("POST /workers/{id}/claim", id=worker)["job"]
            lease = {LEASE_HEADER: job["lease"]}
            self._timed("POST /jobs/{id}/heartbeat", {}, lease, id=job["id"])
            self._timed("GET /jobs/{id}", id=job["id"])
            self._timed(f"POST /jobs/{{id}}/{ending}", body, lease, id=job["id"])
