"""CUB's device algorithms, through `cuda.compute`.

Each function builds its algorithm, allocates the scratch memory, and returns a call that only launches on the
current stream and returns `out`.
"""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from warpboard import Skip


def _compute() -> Any:
    try:
        from cuda import compute
    except ImportError as error:
        raise Skip(f"needs CUB from cuda-cccl, which the cuda13 extra installs ({error})") from None
    return compute


def _built(name: str, build: Callable[[], Any]) -> Any:
    """A build takes seconds, so it is kept on disk, as CuPy keeps its kernels."""
    import cupy
    from cuda import cccl

    toolkit = ".".join(map(str, cupy.cuda.nvrtc.getVersion()))
    target = f"cub-{cccl.__version__}-cuda{toolkit}-sm{cupy.cuda.Device().compute_capability}"
    path = platformdirs.user_cache_path("warpboard") / target / name
    if path.exists():
        return _compute().deserialize(path.read_bytes())
    algorithm = build()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(_compute().serialize(algorithm))
    Path(file.name).replace(path)
    return algorithm


def _bound(algorithm: Any, out: Any, **arguments: Any) -> Callable[[], Any]:
    import cupy

    scratch = cupy.empty(max(1, algorithm(temp_storage=None, **arguments)), np.uint8)

    def launch() -> Any:
        algorithm(temp_storage=scratch, stream=cupy.cuda.get_current_stream(), **arguments)
        return out

    return launch


def radix_sort(keys: Any, out: Any, end_bit: int | None = None) -> Callable[[], Any]:
    """Sort ascending by the bits below `end_bit`, leaving `keys` as they are."""
    compute = _compute()
    arrays = {"d_in_keys": keys, "d_out_keys": out, "d_in_values": None, "d_out_values": None}
    algorithm = _built(
        f"sort-{keys.dtype}", lambda: compute.make_radix_sort(**arrays, order=compute.SortOrder.ASCENDING)
    )
    return _bound(algorithm, out, **arrays, num_items=keys.size, end_bit=end_bit)


def unique(keys: Any, out: Any, count: Any) -> Callable[[], Any]:
    """Keep the first of each run of equal keys, and write their number to `count[0]`."""
    compute = _compute()
    # Only unique-by-key is offered; discarded one-byte values cost no memory traffic.
    nothing = compute.DiscardIterator()
    arguments = {
        "d_in_keys": keys,
        "d_in_items": nothing,
        "d_out_keys": out,
        "d_out_items": nothing,
        "d_out_num_selected": count,
        "op": compute.OpKind.EQUAL_TO,
    }
    algorithm = _built(f"unique-{keys.dtype}-{count.dtype}", lambda: compute.make_unique_by_key(**arguments))
    return _bound(algorithm, out, **arguments, num_items=keys.size)


def exclusive_sum(counts: Any, out: Any) -> Callable[[], Any]:
    compute = _compute()
    arguments = {
        "d_in": counts,
        "d_out": out,
        "op": compute.OpKind.PLUS,
        "init_value": np.zeros(1, out.dtype),
    }
    algorithm = _built(f"sum-{counts.dtype}-{out.dtype}", lambda: compute.make_exclusive_scan(**arguments))
    return _bound(algorithm, out, **arguments, num_items=counts.size)
