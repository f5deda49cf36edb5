"""The output of Ununennium119/Numerical-Computations-CUDA: a verdict, a GPU time and a CPU time."""

import re
from collections.abc import Iterator

from ...errors import InputError
from ..options import ImportOptions
from ..preamble import find_devices
from ..quantities import Numbers
from ..report import Report, device
from ..upload import Upload
from .gemm import gemm_row

SIZE = 1024
_VERDICT = re.compile(r"^[ \t]*(Passed|Failed)! *$", re.MULTILINE)
_TIME = re.compile(r"([GC]PU) time: *(\S+?) ?ms")


def recognises(upload: Upload) -> bool:
    return "GPU time:" in upload.text and bool(_VERDICT.search(upload.text))


def read(upload: Upload, options: ImportOptions) -> Iterator[Report]:
    n = options.whole_param("n", SIZE)
    shape = (options.whole_param("m", n), n, options.whole_param("k", n))
    if "n" not in options.params:
        upload.note(f"the log states no size, so it is taken as {SIZE}; --param n=N changes that")
    lines = list(enumerate(map(str.strip, upload.lines), 1))
    times = {line: found for line, text in lines if (found := _TIME.fullmatch(text))}
    numbers = Numbers(((line, found[2]) for line, found in times.items()), " ", options.decimal)
    report, failed = Report(devices=find_devices(upload.lines) | {"cpu": device(kind="cpu")}), False
    for line, text in lines:
        if verdict := _VERDICT.fullmatch(text):
            failed = verdict[1] == "Failed"
        elif found := times.get(line):
            seconds, on_gpu = numbers.read(found[2], line, "time") / 1e3, found[1] == "GPU"
            row = gemm_row("sgemm", "naive" if on_gpu else "cpu", shape, seconds, {"inputs": "ratios"}, line)
            row.name, row.device = f"{found[1]} time", row.device if on_gpu else "cpu"
            if failed and on_gpu:
                row.status, row.message = "wrong", "the program printed Failed!"
            elif failed:
                row.extra["flags"] = {"cut-short": "the program stops its CPU product at the first mismatch"}
            report.rows.append(row)
        elif text.startswith(("GPU time:", "CPU time:")):
            raise InputError(f"line {line} has no time in ms")
    yield report
