"""Small files of our own making, one for each format, and ways to read them."""

import json

from warpboard.importers import ImportOptions, Upload, import_upload


def imported(content, name="file", attachments=None, **options):
    data = content if isinstance(content, bytes) else content.encode()
    return import_upload(Upload(name, data, attachments or {}), ImportOptions(**options))


def results(content, **options):
    (run,) = imported(content, **options).runs
    return run.results


def value(result, metric="time"):
    return result.metrics[metric].value


def gbench(*rows, **context):
    """Each row is a name, a time, a unit and perhaps more fields."""
    entries = [
        {"name": name, "iterations": 9, "real_time": time, "cpu_time": time, "time_unit": unit, **dict(*more)}
        for name, time, unit, *more in rows
    ]
    return json.dumps({"context": context, "benchmarks": entries}, indent=1)


def nvbench(*states, card=0):
    devices = [{"id": card, "name": "Card X", "number_of_sms": 12}]
    states = [{"device": card, "is_skipped": False} | state for state in states]
    return json.dumps({"devices": devices, "benchmarks": [{"name": "copy", "states": states}]}, indent=1)


def nvbench_state(n, seconds, *summaries):
    mean = {
        "tag": "nv/cold/time/gpu/mean",
        "hint": "duration",
        "data": [{"name": "value", "value": str(seconds)}],
    }
    axes = [{"name": "n", "type": "int64", "value": str(n)}]
    return {"name": f"n={n}", "axis_values": axes, "summaries": [mean, *summaries]}


CONSOLE_HEADER = "-" * 40 + "\nBenchmark      Time      CPU   Iterations\n" + "-" * 40 + "\n"
CSV_HEADER = (
    "name,iterations,real_time,cpu_time,time_unit,bytes_per_second,items_per_second,label,"
    "error_occurred,error_message"
)
NCU_COLUMNS = '"ID","Process ID","Process Name","Host Name","Kernel Name","Block Size","Grid Size","Device"'
NCU_LAUNCH = '"{}","7","app","host","void scale<4>(float *, int)","(256, 1, 1)","(8, 2, 1)","0"'
OFFLOAD_HEADER = (
    "| Elements | Algorithm | HtoD Time, ms | GPU Execution, ms | DtoH, ms | GPU Total Time, ms "
    "| CPU Time, ms | Diff | Execution + DtoH Diff |\n"
)
SEGMENTS = """config:
  device: Card X
  kernel: {}
results:
  - segments:
      - start: 0
        end: 32
        avg_deg: 12.5
        num_edges: 400
        millis: 2.5
        gteps: 8e-05
      - start: 32
        end: 900
        avg_deg: 0.5
        num_edges: 434
        millis: 4.5
        gteps: 4.8e-05
"""

#: The first result of each takes 2.5 ms.
SAMPLES = {
    "gbench-json": gbench(("copy/8", 2.5, "ms"), ("copy/64", 4500, "us"), date="2026-01-02T03:04:05+01:00"),
    "gbench-console": CONSOLE_HEADER
    + "copy/8     2.50 ms   2.40 ms   100\ncopy/64   4500 us   4400 us   10\n",
    "gbench-csv": f'{CSV_HEADER}\n"copy/8",100,2.5,2.4,ms,,,,,\n'
    '"copy/64",10,4500.5,4400,us,1.5e+09,,"a, b",,\n',
    "nvbench-json": nvbench(nvbench_state(8, 2.5e-3), nvbench_state(64, 4.5e-3)),
    "nvbench-markdown": """# Devices

## [0] `Card X`
* Number of SMs: 12

# Log

```
Run:  [1/2] copy [Device=0 T=F32 n=2^3]
Pass: Cold: 2.500000ms GPU, 2.600000ms CPU, 0.50s total GPU, 0.60s total wall, 200x
Run:  [2/2] copy [Device=0 T=F64 n=2^3]
Skip: No doubles.
```

# Benchmark Results

## copy

### [0] Card X

|  T  |    n    | Samples | CPU Time | Noise | GPU Time | Noise | Elem/s | GlobalMem BW |
|-----|---------|---------|----------|-------|----------|-------|--------|--------------|
| F32 | 2^3 = 8 |    200x | 2.600 ms | 0.10% | 2.500 ms | 0.10% | 3.200K |  12.800 KB/s |
""",
    "ncu-csv": f"""==PROF== Connected to process 7
{NCU_COLUMNS},"Section Name","Metric Name","Metric Unit","Metric Value"
{NCU_LAUNCH.format(0)},"Speed","Duration","nsecond","2,000,000"
{NCU_LAUNCH.format(0)},"Memory","Read","Kbyte/second","1.50"
{NCU_LAUNCH.format(1)},"Speed","Duration","ms","3.00"
{NCU_LAUNCH.format(1)},"Memory","Read","Mbyte/s","2.50"
""",
    "pytest-benchmark": json.dumps(
        {
            "commit_info": {"id": "abc", "branch": "main", "dirty": False},
            "benchmarks": [
                {"name": "test_a[8]", "params": {"n": 8}, "stats": {"median": 0.0025, "data": [0.002, 0.003]}}
            ],
        },
        indent=1,
    ),
    "hyperfine": json.dumps({"results": [{"command": "app", "mean": 1, "times": [0.002, 0.003]}]}, indent=1),
    "cutlass-csv": "Problem,Provider,OperationKind,Operation,Disposition,m,cta_m,Runtime,GB/s,GFLOPs\n"
    "1,CUTLASS,gemm,simt,passed,64,128,2.5,2,10.5\n1,CUTLASS,gemm,tensorop,incorrect,64,256,1.5,3,20.5\n",
    "graph500": "SCALE:   20\nedgefactor:  16\nNBFS:  64\nbfs  median_time:  0.0025\nmean_nedge:  1000\n"
    "bfs  harmonic_mean_TEPS:  !  3.9e+05\n",
    "segment-yaml": SEGMENTS.format("SSSP GPU warp-min 256 1024"),
    "offload-table": OFFLOAD_HEADER + "| 1 | sum | 80 | 9 | 0 | 89 | 0.5 | 0 | 0 |\n"
    "| 1 | sum | 1.5 | 2.5 | 0 | 4 | 0.5 | 0 | 0 |\n| 100 | sum | 2.5 | 3.5 | 0 | 6 | 7.5 | 1 | 2 |\n",
    "hgemm-log": "Matrix size 1000x1000\nKernel 3\n800 GFLOPS/sec for 1000x1000x1000\n"
    "cuBLAS HGEMM\ncuBLAS: 1.6e+03 GFLOPS/sec for 1000x1000x1000\n",
    "sgemm-log": "Checking result...\nPassed!\nGPU time: 2.5ms\nCPU time: 4000.5ms\n",
    "sgemm-prose": "Running kernel 2 on device 0.\n"
    "Average elapsed time: (0.002500) s, performance: (  800.0) GFLOPS. size: (1000).\n",
    "table": "benchmark,variant,n,time (ms),GB/s\ncopy,plain,8,2.5,10.25\ncopy,tuned,1024,1234.5,20.5\n",
}
