"""The formats, in the order they are tried.

Each module has `recognises(upload)`, and `read(upload, options)`, which yields reports.
"""

from . import gbench_console, gbench_json, offload_table

FORMATS = {
    "gbench-json": gbench_json,
    "gbench-console": gbench_console,
    "offload-table": offload_table,
}
