"""The run document: what a worker or an importer writes and the server stores."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timezone
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from . import limits
from .bounded_json import validate_json
from .errors import InputError
from .params import INT_LIMIT, Params, format_params, normalise, params_key
from .summary import median

TIME_METRICS = ("time", "wall", "h2d", "d2h", "total")
UNKNOWN_DEVICE = "unknown"
#: The statuses that fail a command, a job or a gate. A skip does not.
FAULTS = ("wrong", "failed")

# PostgreSQL cannot store NUL, so neither database is given one.
_NO_NUL = r"^[^\x00]*$"
Name = Annotated[str, StringConstraints(min_length=1, max_length=limits.MAX_NAME_LENGTH, pattern=_NO_NUL)]
Text = Annotated[str, StringConstraints(max_length=limits.MAX_TEXT_LENGTH, pattern=_NO_NUL)]
Integer = Annotated[int, Field(gt=-INT_LIMIT, lt=INT_LIMIT)]
Amount = Annotated[int, Field(ge=0, lt=INT_LIMIT)] | Annotated[float, Field(ge=0)]
Facts = Annotated[dict[Name, Integer | float | Text | bool | None], Field(max_length=limits.MAX_FIELDS)]
_Samples = Annotated[list[float], Field(min_length=1, max_length=limits.MAX_SAMPLES, fail_fast=True)]
Status = Literal["ok", "wrong", "failed", "skipped"]


def _normalise_params(params: Params) -> Params:
    return {name: normalise(value) for name, value in params.items()}


def _in_utc(moment: datetime) -> datetime:
    if not 1970 <= moment.year <= 9000:
        raise ValueError("the year must be between 1970 and 9000")
    return moment.astimezone(timezone.utc)


Moment = Annotated[AwareDatetime, AfterValidator(_in_utc)]
CaseParams = Annotated[
    dict[Name, Integer | float | Text | bool],
    Field(max_length=limits.MAX_PARAMS),
    AfterValidator(_normalise_params),
]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Metric(Strict):
    """One measured quantity. Where there are samples, `value` is their median."""

    unit: Text
    value: float | None = None
    samples: _Samples | None = None

    @model_validator(mode="after")
    def _has_value(self) -> "Metric":
        if self.samples:
            self.value = median(self.samples)
        elif self.value is None:
            raise ValueError("a metric needs `samples` or a `value`")
        return self


class Work(Strict):
    """What one call does."""

    flops: Amount | None = None
    bytes: Amount | None = None
    items: Amount | None = None
    edges: Amount | None = None


class Conditions(Strict):
    """Results under different conditions never share a line or a baseline."""

    timer: Name | None = None
    cache: Name | None = None
    clocks: Name | None = None


class Check(Strict):
    """Present when the output was checked."""

    error: float | None = None
    tolerance: float | None = None


class Result(Strict):
    suite: Name = "default"
    benchmark: Name
    variant: Name = "default"
    params: CaseParams = Field(default_factory=dict)
    device: Name = Field(description="A key of the run's `devices`")
    status: Status = "ok"
    message: Text | None = None
    work: Work | None = None
    metrics: Annotated[dict[Name, Metric], Field(max_length=limits.MAX_FIELDS)] = Field(default_factory=dict)
    conditions: Conditions | None = None
    check: Check | None = None
    baseline: Name | None = Field(default=None, description="The variant that this one is measured against")
    lower_precision: bool | None = None
    ceiling: Name | None = Field(
        default=None, description="The benchmark of the `ceilings` suite that bounds it"
    )
    flags: Annotated[dict[Name, Text], Field(max_length=limits.MAX_FIELDS)] | None = Field(
        default=None, description="Reasons for doubt, each with its remedy"
    )
    protocol: Facts | None = Field(default=None, description="How it was timed")
    telemetry: Facts | None = None
    info: Facts | None = Field(default=None, description="Facts about the case that are not params")
    original_name: Text | None = Field(default=None, description="An imported row's own name")
    reproduce: Text | None = Field(default=None, description="The command that measures this case again")

    @model_validator(mode="after")
    def _times_are_seconds(self) -> "Result":
        for name in TIME_METRICS:
            if metric := self.metrics.get(name):
                if metric.unit != "s":
                    raise ValueError(f"metrics.{name}.unit must be 's', not {metric.unit!r}")
                values = metric.samples or [metric.value or 0.0]
                if min(values) < 0 or max(values) > limits.MAX_SECONDS:
                    raise ValueError(f"metrics.{name} must lie between 0 and {limits.MAX_SECONDS:g} seconds")
        return self

    @property
    def case(self) -> tuple[object, ...]:
        return (self.suite, self.benchmark, self.variant, params_key(self.params))

    @property
    def label(self) -> str:
        return f"{self.suite}/{self.benchmark} {self.variant} {format_params(self.params)}".rstrip()


class Device(Strict):
    name: Name
    kind: Literal["gpu", "cpu"] | None = None
    machine: Name | None = Field(
        default=None, description="What shares noise and history; the run's host if absent"
    )
    properties: Facts | None = Field(
        default=None, description="`sm_count`, `mig` and `power_mode` identify a model"
    )


class Source(Strict):
    commit: Name | None = None
    branch: Name | None = None
    dirty: bool | None = None
    committed_at: Moment | None = None

    @property
    def provisional(self) -> bool:
        """Dirty and detached runs never enter a baseline."""
        return bool(self.dirty or (self.commit and not self.branch))


class Origin(Strict):
    """Where imported or published figures came from."""

    format: Name | None = None
    file: Name | None = None
    credit: Text | None = None


class Run(Strict):
    format: Literal[1]
    id: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$")]
    started_at: Moment | None = None
    host: Name | None = None
    devices: Annotated[dict[Name, Device], Field(max_length=limits.MAX_DEVICES)]
    source: Source | None = None
    environment: Facts | None = None
    tags: Facts | None = None
    origin: Origin | None = None
    results: Annotated[list[Result], Field(max_length=limits.MAX_RESULTS, fail_fast=True)]

    @model_validator(mode="after")
    def _results_are_distinct(self) -> "Run":
        seen: dict[object, int] = {}
        for index, result in enumerate(self.results):
            if result.device not in self.devices:
                raise ValueError(f"results.{index}.device: {result.device!r} is not a key of `devices`")
            if (first := seen.setdefault((result.device, result.case), index)) != index:
                raise ValueError(f"results.{index} repeats the case of results.{first}: {result.label}")
        return self

    def to_json(self) -> str:
        return self.model_dump_json(exclude_none=True)


def describe_errors(errors: Iterable[Mapping[str, Any]]) -> str:
    """Pydantic's errors as `field: problem; ...`."""
    problems = (f"{'.'.join(map(str, error['loc']))}: {error['msg']}".removeprefix(": ") for error in errors)
    return "; ".join(problems).replace(f"match pattern '{_NO_NUL}'", "hold no NUL character")


def parse_run(document: str | bytes) -> Run:
    try:
        return validate_json(Run, document.encode() if isinstance(document, str) else document)
    except ValidationError as error:
        raise InputError(f"not a valid run document: {describe_errors(error.errors()[:5])}") from None
