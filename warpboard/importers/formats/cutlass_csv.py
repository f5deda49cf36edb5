"""The CSV of CUTLASS's profiler: a table whose units are not in its header."""

import re
from collections.abc import Iterator

from ..headers import slug
from ..layout import Layout
from ..options import ImportOptions
from ..report import Report
from ..upload import Upload
from .table import read_grid

# The profiler divides bytes by 2^30 and calls that GB/s.
_ROLES = {
    "Problem": "ignore",
    "Provider": "param",
    "OperationKind": "benchmark",
    "Operation": "variant",
    "Bytes": "info",
    "Flops": "info",
    "Flops/Byte": "info",
    "Runtime": "ms",
    "GB/s": "GiB/s",
}
# What describes the kernel, not the problem, would keep kernels off one chart.
_OF_THE_KERNEL = re.compile(r"op_class|stages|(cta|cluster|warps|inst)_\w+|(min|max)_cc")
_LAYOUT = Layout(("OperationKind", "Provider"), _ROLES)


def recognises(upload: Upload) -> bool:
    return bool(_LAYOUT.delimiter(upload))


def read(upload: Upload, options: ImportOptions) -> Iterator[Report]:
    for grid in _LAYOUT.grids(upload):
        roles = {title: "info" for title in grid.header if _OF_THE_KERNEL.fullmatch(slug(title))}
        roles |= {title: role for title, role in _ROLES.items() if title in grid.header}
        yield read_grid(grid, upload, options, roles)
