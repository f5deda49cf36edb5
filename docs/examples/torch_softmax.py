"""PyTorch and Triton side by side: warpboard run docs/examples/torch_softmax.py"""

import torch
import triton
import triton.language as tl

from warpboard import Suite

suite = Suite("softmax")


@triton.jit
def softmax_row(source, target, columns, BLOCK: tl.constexpr):
    lanes = tl.arange(0, BLOCK)
    places, inside = tl.program_id(0) * columns + lanes, lanes < columns
    row = tl.load(source + places, mask=inside, other=-float("inf"))
    weights = tl.exp(row - tl.max(row))
    tl.store(target + places, weights / tl.sum(weights), mask=inside)


@suite.benchmark(params={"rows": [4096], "columns": [1000, 4096]}, baseline="torch")
def softmax(bench, rows, columns):
    x = torch.randn(rows, columns, device="cuda")
    side_stream = torch.cuda.Stream()

    def with_triton():
        y = torch.empty_like(x)
        softmax_row[(rows,)](x, y, columns, BLOCK=triton.next_power_of_2(columns))
        return y

    def on_a_side_stream():
        with torch.cuda.stream(side_stream):
            return x.softmax(1)

    bench.work(bytes=2 * x.nbytes, ceiling="copy")
    bench.expect(x.double().softmax(1), rtol=1e-5)
    bench.variant("torch", lambda: x.softmax(1))
    bench.variant("side-stream", on_a_side_stream)
    bench.variant("triton", with_triton)
