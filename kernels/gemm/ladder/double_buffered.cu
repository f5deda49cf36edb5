// Rung 6. With two stages of shared memory, one is filled while the other is read, so a step needs only one
// barrier. The filling comes just before the step's last products, and hides behind them.
// targets: sm_75 sm_87 sm_90a
// build: TILE_M=128 TILE_N=256 TILE_K=32 WARP_M=64 WARP_N=64 HALF_SUMS=0 BLOCKS=1
// build: TILE_M=256 TILE_N=256 TILE_K=32 WARP_M=128 WARP_N=64 HALF_SUMS=1 BLOCKS=1
#include "chunks.cuh"
#include "warp_tile.cuh"

HGEMM_KERNEL {
  const Corner block = block_corner(m, n);
  a = at(a, k, block.top, 0), b += block.left;
  WarpTile warp;
  StepChunks next;
  next.fetch(a, b, n, k);
  next.put<Swizzled>(shared);
  if (k > TILE_K) next.fetch(a += TILE_K, b += TILE_K * n, n, k);
  __syncthreads();
  for (int steps_left = k / TILE_K - 1, stage = 0; steps_left >= 0; --steps_left, stage ^= STAGE_HALVES) {
#pragma unroll
    for (int i = 0; i < SLICES; ++i) {
      Slice slice;
      slice.load<Swizzled>(shared + stage, i);
      if (i == SLICES - 1) {
        next.put<Swizzled>(shared + (stage ^ STAGE_HALVES));
        if (steps_left > 1) next.fetch(a += TILE_K, b += TILE_K * n, n, k);
      }
      warp.add(slice);
    }
    __syncthreads();
  }
  warp.store(c, d, n, block, alpha, beta);
}
