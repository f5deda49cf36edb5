"""The sentences that siboehm/SGEMM_CUDA and its many forks print."""

import re
from collections.abc import Iterator

from ...errors import InputError
from ..options import ImportOptions
from ..preamble import find_devices
from ..quantities import Numbers
from ..report import Report
from ..upload import Upload
from .gemm import gemm_row

_MARK = re.compile(r"Average ela[ps]+ed time: *\(")
_KERNEL = re.compile(r"Running kernel (\d+)")
_RESULT = re.compile(r"time: *\( *(\S+)\) s\w*, performance: *\( *(\S+)\) GFLOPS\. size: *\( *(\d{1,9})\)")


def recognises(upload: Upload) -> bool:
    return bool(_MARK.search(upload.text))


def read(upload: Upload, options: ImportOptions) -> Iterator[Report]:
    report, variant, numbers = (
        Report(devices=find_devices(upload.lines)),
        "default",
        Numbers((), " ", options.decimal),
    )
    for line, text in enumerate(upload.lines, 1):
        if kernel := _KERNEL.search(text):
            variant = "cublas" if kernel[1] == "0" else f"kernel-{kernel[1]}"
        elif _MARK.search(text):
            if not (found := _RESULT.search(text)):
                raise InputError(f"line {line} lacks its time, performance or size")
            row = gemm_row(
                "sgemm", variant, (int(found[3]),) * 3, numbers.read(found[1], line, "time"), {}, line
            )
            # Short times are printed to two digits, and the rate to more.
            row.metrics["flops_rate"] = ("FLOP/s", numbers.read(found[2], line, "performance") * 1e9)
            report.rows.append(row)
    yield report
