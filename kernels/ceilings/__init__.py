"""The most that this device can move and compute: the roofs of a roofline."""

from warpboard import Suite

from . import arithmetic, memory

suite = Suite("ceilings")

for _name, _declare, _quick, _full in (
    ("copy", memory.copy, [2**29], [2**29, 2**31]),
    ("read", memory.read, [2**30], [2**30, 2**32]),
    ("h2d", memory.h2d, [2**27], [2**27, 2**29]),
    ("d2h", memory.d2h, [2**27], [2**27, 2**29]),
):
    suite.benchmark(_name, params={"bytes": _full}, presets={"quick": {"bytes": _quick}})(_declare)

suite.benchmark("fp32")(arithmetic.fp32)
suite.benchmark("fp64", variant_params=["n"])(arithmetic.fp64)
for _name, _product in (("fp16-tensor", arithmetic.fp16_tensor), ("tf32-tensor", arithmetic.tf32_tensor)):
    suite.benchmark(_name, params={"n": [4096, 8192]}, presets={"quick": {"n": [4096]}})(_product)
