"""The formats, in the order they are tried.

Each module has `recognises(upload)`, and `read(upload, options)`, which yields reports. The tests ask for
a sample of each in tests/importers/samples.py, and try it saved in other ways and damaged.
"""

from . import (
    cutlass_csv,
    gbench_console,
    gbench_csv,
    gbench_json,
    graph500,
    hgemm_log,
    hyperfine,
    ncu_csv,
    nvbench_json,
    nvbench_markdown,
    offload_table,
    pytest_benchmark,
    segment_yaml,
    sgemm_log,
    sgemm_prose,
    table,
)

FORMATS = {
    "nvbench-json": nvbench_json,
    "pytest-benchmark": pytest_benchmark,
    "gbench-json": gbench_json,
    "hyperfine": hyperfine,
    "ncu-csv": ncu_csv,
    "nvbench-markdown": nvbench_markdown,
    "gbench-csv": gbench_csv,
    "gbench-console": gbench_console,
    "cutlass-csv": cutlass_csv,
    "graph500": graph500,
    "segment-yaml": segment_yaml,
    "offload-table": offload_table,
    "hgemm-log": hgemm_log,
    "sgemm-log": sgemm_log,
    "sgemm-prose": sgemm_prose,
    "table": table,
}
