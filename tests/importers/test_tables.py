import pytest
from pytest import approx

from tests.importers.samples import imported, results, value
from warpboard.errors import InputError


def cases(text, metric="time", **options):
    return [(r.label.removeprefix("default/"), value(r, metric)) for r in results(text, **options)]


@pytest.mark.parametrize(
    "text",
    [
        "kernel,n,time (ms)\na,1024,1.5\nb,1024,1234.5\n",
        "kernel\tn\ttime_ms\na\t1024\t1.5\nb\t1024\t1234.5\n",
        "sep=;\nkernel;n;Time [ms]\na;1.024;1,5\nb;1.024;1.234,5\n",
        'kernel,n,"Time, ms"\na,"1,024",1.5\nb,"1,024","1,234.5"\n',
        "Results,,\nMade in March, by us,\n,,\nkernel,n,ms\na,1024,1.5\n,,\nb,1024,1234.5\nTotal,,1236\n",
        "kernel,n,time\n,-,ms\na,1024,1.5\nb,1024,1234.5\n",
        "kernel,n,time\na,1024,1500 µs\nb,1024,1.2345 s ± 0.01 s\n",
        "kernel,n,value,unit\na,1024,1500,us\nb,1024,1234.5,ms\n",
        ",kernel,n,timeMs\n0,a,1024,1.5\n1,b,2^10,1234.5\n",
        "kernel,n,time (ms)\na,1024,1.5\n[info] warming up\nWarning: hot, very hot, slow\nb,1024,1234.5\n",
        "kernel,n,time (ms)\na,1024,1.5\nkernel,n,time (ms)\nb,1024,1234.5\n",
        "# Title\n\n| kernel | n | time (ms) |\n|:--|--:|--:|\n"
        "| `a` | 1024 | **1.5** |\n| [b](x.cu) | 1024 | 1234.5 |\n",
        "+---+\n| kernel | n | ms |\n+===+\n| a | 1024 | 1.5 |\n+---+\n| b | 1024 | 1234.5 |\n+---+\n",
        "┏━━━┓\n┃ kernel ┃ n ┃ ms ┃\n┡━━━┩\n│ a │ 1024 │ 1.5 │\n│ b │ 1024 │ 1234.5 │\n└───┘\n",
        "Using 4 threads\nkernel      n   time (ms)\na        1024         1.5\nb        1024      1234.5\n",
        '"kernel"|"n"|"ms"\n"a"|"1024"|"1.5"\n"b"|"1024"|"1234.5"\n',
        "kernel,n,ms\n-,elements,-\na,1024,1.5\nb,1024,1234.5\n",
        "kernel n time\na 1024 1.5 ms\nb 1024 1234.5 ms\n",
        "n,a (ms),b (ms)\n1024,1.5,1234.5\n",
        "n,a_time_us,b_time_s\n1024,1500,1.2345\n",
    ],
)
def test_one_table_written_in_many_ways(text):
    assert cases(text) == [("table a n=1024", approx(1.5e-3)), ("table b n=1024", approx(1.2345))]


@pytest.mark.parametrize(
    ("text", "unit"),
    [
        ("M,N,cuBLAS,Triton\n256.000000,64.000000,4.5,3.000000\n", "TFLOPS"),
        ("M,N,cuBLAS (TFLOPS),Triton (TFLOPS)\n256.0,64.0,4.5,3.0\n", None),
        ("matmul:\n       M     N  cuBLAS  Triton\n0  256.0  64.0     4.5     3.0\n", "TFLOP/s"),
    ],
)
def test_tritons_reports(text, unit):
    assert cases(text, "flops_rate", unit=unit, benchmark="matmul") == [
        ("matmul cuBLAS M=256 N=64", 4.5e12),
        ("matmul Triton M=256 N=64", 3e12),
    ]


@pytest.mark.parametrize(
    ("heading", "metric", "unit", "expected"),
    [
        ("GFLOP/s", "flops_rate", "FLOP/s", 2e9),
        ("BW (GiB/s)", "bytes_rate", "B/s", 2 * 2**30),
        ("link (Gb/s)", "bytes_rate", "B/s", 2.5e8),
        ("gb_per_s", "bytes_rate", "B/s", 2e9),
        ("MTEPS", "edges_rate", "TEPS", 2e6),
        ("Mkeys/s", "items_rate", "items/s", 2e6),
        ("score (frobs)", "score", "frobs", 2),
        ("peak memory (MB)", "peak_memory", "MB", 2),
    ],
)
def test_a_table_with_no_time(heading, metric, unit, expected):
    (result,) = results(f"kernel,{heading}\na,2\n")
    assert {name: (item.unit, item.value) for name, item in result.metrics.items()} == {
        metric: (unit, expected)
    }


def test_the_median_is_the_time_and_phases_are_metrics():
    (result,) = results("name,mean (ms),median,stddev,H2D (ms),speedup,error\nk,3,2,1,4,1.5x,0.001\n")
    found = {name: metric.value for name, metric in result.metrics.items()}
    assert found == {"time": 2e-3, "mean": 3e-3, "stddev": 1e-3, "h2d": 4e-3, "speedup": 1.5, "error": 0.001}


def test_columns_that_sound_like_values_still_part_the_cases():
    text = "max_len,size (MB),ms,dropout\n1,1,5,0.1\n2,1,6,0.1\n2,2,7,0.1\n2,2,8,0.2\n"
    assert [value(result) for result in results(text)] == [5e-3, 6e-3, 7e-3, 8e-3]
    assert len(results("name,metric,value,unit\nk,load,1,ms\nk,store,2,ms\n")) == 2


def test_headings_that_are_numbers_are_a_param():
    for text in ("kernel,128,256\na,1,2.5\n", "| kernel | 128 | 256 |\n|--|--|--|\n| a | 1 | 2.5 |\n"):
        assert cases(text, unit="s") == [("table a column=128", 1), ("table a column=256", 2.5)]


def test_a_count_of_runs_is_a_param_only_where_it_is_swept():
    assert results("name,iterations,ms\nk,731,1\nj,12,2\n")[0].params == {}
    assert results("name,iterations,ms\nk,731,1\nk,12,2\n")[0].params == {"iterations": 731}


def test_repeated_rows_are_samples_and_devices_are_devices():
    (run,) = imported("gpu,name,trial,ms\nA1,k,1,1\nA1,k,2,3\nB2,k,1,5\n").runs
    assert [(run.devices[r.device].name, value(r)) for r in run.results] == [("A1", 2e-3), ("B2", 5e-3)]


def test_cells_without_a_value_are_kept_as_such():
    found = results("n,a (ms),b (ms)\n1,2.5,OOM\n2,,3.5\n")
    assert [result.status for result in found] == ["ok", "failed", "skipped", "ok"]
    assert [result.status for result in results("kernel,ms\na,OOM\nb,1\nc,N/A\n")] == [
        "failed",
        "ok",
        "skipped",
    ]


def test_every_table_of_a_page_is_read_and_other_lines_are_named():
    table = "| name | ms |\n|--|--|\n| {} | 1 |\n\nSome words.\n\n"
    found = imported("| Part | Count |\n|--|--|\n| SMs | 80 |\n\n" + table.format("a") + table.format("b"))
    assert [result.benchmark for result in found.runs[0].results] == ["a", "b"]
    assert found.notes[0] == "left out line 3: their table names no unit or value"


def test_options_settle_what_the_table_leaves_open():
    assert cases('kernel,ms\na,"1,234"\n', decimal=",") == [("table a", 1.234e-3)]
    assert cases('kernel,ms\na,"1,234"\n', decimal=".") == [("table a", 1.234)]
    assert cases("what,tile,t\nk,8,2\n", column=["what=benchmark", "t=us"]) == [("k default tile=8", 2e-6)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("kernel,elapsed\na,1.5\n", "line 1: the column 'elapsed' has no unit; .*--unit"),
        ("n,a,b\n1,2.5,3.5\n", "has no unit; .*--unit"),
        ('kernel,ms\na,"1,234"\n', "line 2: '1,234' may have .*--decimal"),
        ("kernel;ms\na;1.234\nb;12\n", "line 2: '1.234' may have .*--decimal"),
        ("kernel;ms\na;1.5\nb;2,5\n", "line 3: '2,5' under 'ms' is not a number"),
        ("kernel,n,ms\na,1,1.5\nb,2,2,5\n", "line 3 has 4 cells"),
        ("kernel,n,ms\na,1,1.5\nb,2\n", "line 3 has 2 cells"),
        ("kernel,n,ms\na,1,1.5\nb,2,1.5.2\n", "line 3: '1.5.2' under 'ms' is not a number"),
        ("kernel,ms\na,1.5\nb,l.5\nc,2\n", "line 3: 'l.5' under 'ms' is not a number"),
        ("kernel,time\na,1.5 ms\nb,2\n", "line 3: '2' under 'time' has no unit"),
        ("kernel,ms,ms\na,1,2\n", "two columns are called 'ms'"),
        ("a,1.5\nb,2.5\n", "no table with a line of headings"),
        ("Some words.\n", "not a known format"),
        (" \n", "it is empty"),
    ],
)
def test_doubtful_tables_are_refused_with_the_line_and_remedy(text, message):
    with pytest.raises(InputError, match=message):
        imported(text)
