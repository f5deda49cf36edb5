"""The primitives on the GPU alone, for every dtype. Leaving out the transfers makes a sweep take seconds.

warpboard run benchmarks/primitives.py --benchmark sort --variant tuned --variant cub
warpboard run ceilings benchmarks/primitives.py --variant tuned --variant cupy --param keys=integers
"""

from functools import partial

from warpboard import Suite
from warpboard.kernels.primitives import BENCHMARKS, C_TYPES, KINDS, declare

suite = Suite("primitives-on-device")

for name in BENCHMARKS:
    suite.benchmark(
        name,
        params={"n": [10**6, 10**7, 10**8, 5 * 10**8], "dtype": list(C_TYPES), "keys": list(KINDS)},
        baseline="cub" if name == "sort" else "cupy",
    )(partial(declare, name, transfers=False))
