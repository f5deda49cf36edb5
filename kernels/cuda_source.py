"""Compiles the suites' `.cu` files with NVRTC.

A file claims its targets in a line `// targets: sm_75 sm_87 sm_90a`. Each line `// build: NAME=VALUE ...`
names a set of macros that the tests compile it with.
"""

import re
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from warpboard import Skip

ROOT = Path(__file__).parent
DEFAULT_SHARED_BYTES = 48 * 1024
_INCLUDE = re.compile(r'^#include "([^"]+)"$', re.MULTILINE)


def read_source(path: Path, seen: set[Path] | None = None) -> str:
    """The file with its local headers written in once each, so that CuPy's cache notices their changes."""
    seen = set() if seen is None else seen
    if path.resolve() in seen:
        return ""
    seen.add(path.resolve())
    text = path.read_text(encoding="utf-8").replace("#pragma once\n", "")
    return _INCLUDE.sub(lambda include: read_source(path.parent / include[1], seen), text)


def claimed_targets(path: Path) -> list[str]:
    (line,) = re.findall(r"^// targets: (.+)$", path.read_text(encoding="utf-8"), re.MULTILINE)
    return list(line.split())


def _target_options(path: Path, capability: int) -> tuple[str, ...]:
    targets = claimed_targets(path)
    if targets == ["sm_90a"]:
        if capability != 90:
            raise Skip("needs a Hopper GPU (compute capability 9.0)")
        return ("-arch=sm_90a",)
    least = min(int(target.removeprefix("sm_").removesuffix("a")) for target in targets)
    # sm_87 stands for the Ampere family, which starts at 8.0.
    least = 80 if least == 87 else least
    if capability < least:
        raise Skip(f"needs compute capability {least / 10:.1f}; this GPU has {capability / 10:.1f}")
    return ()


@cache
def load_module(file: str, **macros: object) -> Any:
    """Compile a file, named from the `kernels` folder, for the current GPU. Skips if it cannot run there."""
    import cupy

    path = ROOT / file
    target = _target_options(path, int(cupy.cuda.Device().compute_capability))
    defines = tuple(
        f"-D{name}={int(value) if isinstance(value, bool) else value}" for name, value in macros.items()
    )
    return cupy.RawModule(code=read_source(path), options=("-std=c++17", *target, *defines))


def load_kernel(file: str, name: str, shared_bytes: int = 0, **macros: object) -> Any:
    """An `extern "C"` kernel that may use `shared_bytes` of dynamic shared memory."""
    kernel = load_module(file, **macros).get_function(name)
    if shared_bytes + kernel.shared_size_bytes > DEFAULT_SHARED_BYTES:
        kernel.max_dynamic_shared_size_bytes = shared_bytes
    return kernel


def macros_of(shape: NamedTuple) -> dict[str, Any]:
    return {field.upper(): value for field, value in shape._asdict().items()}


def ceil_div(total: int, part: int) -> int:
    return -(-total // part)


def round_up(size: int, multiple: int) -> int:
    return ceil_div(size, multiple) * multiple
