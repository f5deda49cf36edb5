"""The object on which a benchmark declares its variants, its work and its check."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NoReturn, Protocol

from .errors import InputError, Skip
from .params import Overrides, Params, Value, params_key
from .units import RATE_UNITS

Side = Literal["gpu", "cpu"]
TimerChoice = Literal["auto", "cupti", "events", "wall"]
CacheMode = Literal["cold", "hot"]

#: The benchmarks of the `ceilings` suite, and the kind of work that each bounds.
CEILINGS = {
    **dict.fromkeys(("copy", "read", "h2d", "d2h"), "bytes"),
    **dict.fromkeys(("fp32", "fp64", "fp16-tensor", "tf32-tensor"), "flops"),
}


def _refuse_unknown_ceiling(name: str | None) -> None:
    refuse_unknown("ceiling", [name] if name else [], CEILINGS)


def refuse_unknown(kind: str, asked: Iterable[str], known: Collection[str]) -> None:
    if unknown := sorted(set(asked) - set(known)):
        raise InputError(
            f"no {kind} is named {unknown[0]!r}; known: {', '.join(sorted(set(known))) or 'none'}"
        )


class NoRoom(Skip):
    """Too little memory is free. The worker tries again once the variant's rivals have given theirs back."""


@dataclass
class Call:
    """A variant, ready to be timed.

    `run` does the work and returns its output: an array, a number, or a tuple of them. Returned arrays are
    poisoned before the call that is checked, so an in-place variant restores its inputs in `reset`, which
    runs outside the clock before every call. `upload` and `download(output)` copy from and to host arrays,
    and add the metrics `h2d`, `d2h` and `total`. `end_to_end` marks a `run` that makes those copies itself.
    `stream` is where `run` launches; only drivers before 555 need to be told.
    """

    run: Callable[..., Any]
    reset: Callable[[], object] | None = None
    upload: Callable[[], object] | None = None
    download: Callable[[Any], object] | None = None
    end_to_end: bool = False
    stream: Any = None
    work: Mapping[str, float] = field(default_factory=dict)
    metrics: Mapping[str, tuple[float, str]] = field(default_factory=dict)
    info: Mapping[str, Value] = field(default_factory=dict)


@dataclass(frozen=True)
class Expectation:
    reference: Any
    rtol: float = 0.0
    atol: float = 0.0


@dataclass(frozen=True)
class Variant:
    name: str
    prepare: Callable[[], Call | Callable[..., Any]]
    on: Side = "gpu"
    params: Mapping[str, Value] = field(default_factory=dict)
    lower_precision: bool = False
    rtol: float | None = None
    ceiling: str | None = None

    @property
    def key(self) -> tuple[object, ...]:
        return (self.name, self.on, params_key(self.params))


@dataclass(frozen=True)
class Gpu:
    """`capability` is 70 for a V100, 87 for an Orin and 90 for an H100."""

    name: str
    capability: int
    sm_count: int
    l2_bytes: int
    shared_bytes_per_block: int
    memory_bytes: int
    integrated: bool


class Harness(Protocol):
    """What a benchmark may ask of the worker that runs it."""

    gpu: Gpu | None

    def free_bytes(self, side: Side) -> int: ...

    def time(self, call: Call, on: Side, samples: int | None) -> float: ...


class Bench:
    def __init__(self, harness: Harness, preset: str, params: Params, overrides: Overrides) -> None:
        self.gpu = harness.gpu
        self.preset = preset
        self.params = dict(params)
        #: Whatever the benchmark offers to variants that others add to it.
        self.inputs: Any = None
        self.variants: dict[object, Variant] = {}
        self.expectation: Expectation | None = None
        self.declared_work: dict[str, float] = {}
        self.declared_ceiling: str | None = None
        self.declared_metrics: dict[str, tuple[float, str]] = {}
        self.declared_info: dict[str, Value] = {}
        self.sample_inputs: Callable[[], Sequence[Any]] | None = None
        self.sample_work: Callable[[Any], Mapping[str, float]] | None = None
        self._harness = harness
        self._overrides = overrides

    def variant(
        self,
        name: str,
        run: Callable[..., Any],
        *,
        reset: Callable[[], object] | None = None,
        stream: Any = None,
        **options: Any,
    ) -> None:
        """Declare one implementation. The other options are those of `prepare`."""
        if not callable(run):
            raise InputError(f"variant {name} takes a function, such as `lambda: a @ b`, and not its result")
        self.prepare(name, lambda: Call(run, reset, stream=stream), **options)

    def prepare(
        self,
        name: str,
        factory: Callable[[], Call | Callable[..., Any]],
        *,
        on: Side = "gpu",
        params: Mapping[str, Value] | None = None,
        lower_precision: bool = False,
        rtol: float | None = None,
        ceiling: str | None = None,
    ) -> None:
        """Declare a variant that `factory` compiles and allocates only if it is to be measured.

        `params` are the variant's own. `rtol` and `ceiling` replace the benchmark's.
        """
        if on not in ("gpu", "cpu"):
            raise InputError(f"variant {name}: `on` is 'gpu' or 'cpu', not {on!r}")
        _refuse_unknown_ceiling(ceiling)
        variant = Variant(name, factory, on, params or {}, lower_precision, rtol, ceiling)
        if self.variants.setdefault(variant.key, variant) is not variant:
            raise InputError(f"the variant {name} is declared twice with the same params")

    def expect(self, reference: Any, *, rtol: float = 0.0, atol: float = 0.0) -> None:
        """Check every output against `reference`, or with a function of the output.

        The function returns True or False, or an error that may not exceed `rtol`; or it raises
        AssertionError with the reason. After `each`, it also gets the sample's input.
        """
        self.expectation = Expectation(reference, rtol, atol)

    def work(self, *, ceiling: str | None = None, **amounts: float) -> None:
        """State the `flops`, `bytes`, `items` or `edges` of one call, and the ceiling that bounds it."""
        refuse_unknown("kind of work", amounts, RATE_UNITS)
        _refuse_unknown_ceiling(ceiling)
        self.declared_work |= amounts
        self.declared_ceiling = ceiling or self.declared_ceiling

    def each(
        self, inputs: Callable[[], Sequence[Any]], work: Callable[[Any], Mapping[str, float]] | None = None
    ) -> None:
        """Take one checked sample for each of `inputs()`, which `run` gets as its argument.

        With `work(input)`, results carry the work of each sample and the harmonic mean of their rates.
        """
        self.sample_inputs, self.sample_work = inputs, work

    def metric(self, name: str, value: float, unit: str) -> None:
        self.declared_metrics[name] = (value, unit)

    def info(self, **facts: Value) -> None:
        self.declared_info |= facts

    def sweep(self, name: str, usual: Sequence[Value]) -> list[Value]:
        """The values of one of the benchmark's `variant_params`: those of `--param`, else the usual ones."""
        given = self._overrides.get((name,))
        return list(dict.fromkeys(value for (value,) in given)) if given else list(usual)

    def size(self, name: str, least: int = 1) -> int:
        """The param `name`, which must be a whole number."""
        value = self.params[name]
        if type(value) is not int or value < least:
            raise InputError(f"{name} must be a whole number of at least {least}, not {value}")
        return value

    def time(
        self, call: Call | Callable[[], object], *, on: Side = "gpu", samples: int | None = None
    ) -> float:
        """The median seconds of a call that is not a result, for planning or tuning.

        With `samples`, it takes that many after a single call to warm up.
        """
        return self._harness.time(call if isinstance(call, Call) else Call(call), on, samples)

    def skip(self, reason: str) -> NoReturn:
        raise Skip(reason)

    def require_memory(self, *, gpu: float = 0, host: float = 0) -> None:
        """Skip unless this many more bytes are free."""
        if self.gpu and self.gpu.integrated:
            gpu, host = 0, gpu + host
        needs: tuple[tuple[Side, float], ...] = (("gpu", gpu), ("cpu", host))
        for side, needed in needs:
            if needed and needed > (free := self._harness.free_bytes(side)):
                raise NoRoom(
                    f"needs {needed / 1e9:.1f} GB of {side.upper()} memory; {free / 1e9:.1f} GB is free"
                )
