"""Chooses tiles from a model of their time.

Unlike timing the candidates, that compiles one kernel and gives the same answer in every run.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ...cuda_source import ceil_div

TILE_K = 64
# Microseconds, fitted to the differences between tilings on an H100. An area of 1 is 128 by 256 entries, and
# a load of 1 is 256 lines of 128 bytes.
STEP, STEP_PER_AREA, STEP_PER_LOAD, STEP_PER_UNALIGNED_LOAD = 0.044, 0.323, 0.149, 0.469
WAVE, WAVE_PER_AREA = 0.52, 2.65
CUT, PIECE_PER_AREA, CLUSTER_START = 2.41, 1.06, 0.44


class Tiling(NamedTuple):
    tile_m: int
    tile_n: int
    #: Blocks that lie above one another and share B.
    cluster: int = 1
    #: Into how many pieces along K the tiles of the last wave are cut.
    pieces: int = 1

    def tiles(self, m: int, n: int) -> int:
        """How many there are for clusters to take."""
        return ceil_div(m, self.tile_m * self.cluster) * ceil_div(n, self.tile_n)


_NARROW = (
    Tiling(128, 128, 2),
    Tiling(128, 128),
    Tiling(128, 64),
    Tiling(64, 64),
)
#: By the number of FP16 planes in a matrix. With two, a thread holds three sets of sums.
TILINGS = {
    1: (
        Tiling(128, 256, 2),
        Tiling(128, 256),
        Tiling(128, 192, 2),
        *_NARROW,
        Tiling(64, 128, 2),
        Tiling(64, 128),
    ),
    2: _NARROW,
}


def choose_tiling(m: int, n: int, k: int, sm_count: int, planes: int = 1) -> Tiling:
    steps = ceil_div(k, TILE_K)
    # Rows that start in the middle of a 32-byte sector. Others are aligned, or are copied so that they are.
    unaligned = planes == 1 and 8 in (k % 16, n % 16)

    def candidates() -> Iterator[Tiling]:
        for tiling in TILINGS[planes]:
            clusters = sm_count // tiling.cluster
            last_wave = tiling.tiles(m, n) % clusters or clusters
            for pieces in range(1, min(clusters // last_wave, steps) + 1):
                yield tiling._replace(pieces=pieces)

    def microseconds(tiling: Tiling) -> float:
        tile_m, tile_n, cluster, pieces = tiling
        clusters, area = sm_count // cluster, tile_m * tile_n / 2**15

        def wave(busy: int, steps: int) -> float:
            arithmetic = STEP_PER_AREA * area * (3 if planes == 2 else 1)
            per_load = STEP_PER_LOAD * busy / clusters + STEP_PER_UNALIGNED_LOAD * unaligned
            loads = per_load * planes * (tile_m + tile_n / cluster) / 256
            slower: float = (arithmetic**4 + loads**4) ** 0.25
            return steps * (STEP + slower) + WAVE + WAVE_PER_AREA * area

        waves, rest = divmod(tiling.tiles(m, n), clusters)
        last = wave(rest * pieces, ceil_div(steps, pieces)) if rest else 0
        adding = CUT + PIECE_PER_AREA * pieces * area * min(1, m / tile_m) if pieces > 1 else 0
        return waves * wave(clusters, steps) + last + adding + CLUSTER_START * (cluster > 1)

    return min(candidates(), key=microseconds)
