"""The log of alexarmbr/matmul-playground: six HGEMM kernels and cuBLAS."""

import re
from collections.abc import Iterator

from ...errors import InputError
from ..options import ImportOptions
from ..preamble import find_devices
from ..quantities import Numbers
from ..report import Report
from ..upload import Upload
from .gemm import gemm_row, seconds_at

_RUNGS = ("tiled", "vectorized", "swizzled", "prefetched", "retiled", "double-buffered")
_VARIANTS = {f"Kernel {number}": name for number, name in enumerate(_RUNGS, 1)} | {"cuBLAS HGEMM": "cublas"}
_MARK = "GFLOPS/sec for"
_HEADING = re.compile(r"Kernel \d+|cuBLAS HGEMM")
_SIZE = re.compile(r"Matrix size (\d{1,9})x\d+")
_RATE = re.compile(rf"(cuBLAS: )?(\S+) {_MARK} (\d{{1,9}})x(\d{{1,9}})x(\d{{1,9}})")


def recognises(upload: Upload) -> bool:
    return _MARK in upload.text


def read(upload: Upload, options: ImportOptions) -> Iterator[Report]:
    lines = [(line, " ".join(text.split())) for line, text in enumerate(upload.lines, 1)]
    rates = {line: found for line, text in lines if (found := _RATE.fullmatch(text))}
    numbers = Numbers(((line, found[2]) for line, found in rates.items()), " ", options.decimal)
    report, heading, size, unanswered = Report(devices=find_devices(upload.lines)), None, None, None

    def add(name: str, shape: tuple[int, ...], gflops: float, line: int) -> None:
        variant = _VARIANTS.get(name) or name.lower().replace(" ", "-")
        row = gemm_row("hgemm", variant, shape, seconds_at(gflops, shape), {"accumulate": "fp16"}, line)
        row.name = name
        report.rows.append(row)

    for line, text in [*lines, (len(lines), "Matrix size 0x0")]:
        if unanswered and size and (_HEADING.fullmatch(text) or _SIZE.fullmatch(text)):
            # The kernel printed nothing, so its result has no value and counts as failed.
            add(unanswered, (size,) * 3, 0, line)
        if found := _SIZE.fullmatch(text):
            size, heading, unanswered = int(found[1]), None, None
        elif _HEADING.fullmatch(text):
            heading = unanswered = text
        elif found := rates.get(line):
            name = "cuBLAS HGEMM" if found[1] else heading
            if not name:
                raise InputError(f"line {line}: no `Kernel N` line above says which kernel this is")
            add(name, tuple(map(int, found.groups()[2:])), numbers.read(found[2], line, "GFLOPS"), line)
            unanswered = None
        elif "GFLOPS" in text:
            raise InputError(f"line {line} is not `<rate> {_MARK} <M>x<N>x<K>`")
    yield report
