// Rung 6. With two stages of shared memory, one is filled while the other is read, and a step needs one
// barrier. It stands before the step's last products, which cover the wait for the next step's first slice.
// targets: sm_75 sm_87 sm_90a
// build: TILE_M=128 TILE_N=256 TILE_K=32 WARP_M=64 WARP_N=64 HALF_SUMS=0 BLOCKS=1
// build: TILE_M=128 TILE_N=256 TILE_K=32 WARP_M=64 WARP_N=64 HALF_SUMS=1 BLOCKS=1
#include "chunks.cuh"
#include "warp_tile.cuh"

HGEMM_KERNEL {
  const Corner block = block_corner(m, n);
  a = at(a, k, block.top, 0), b += block.left;
  WarpTile warp;
  StepChunks next;
  Slice slices[2];
  int stage = 0;
  next.fetch(a, b, n, k);
  next.put<Swizzled>(shared);
  if (k > TILE_K) next.fetch(a += TILE_K, b += TILE_K * n, n, k);
  __syncthreads();
  slices[0].load<Swizzled>(shared, 0);
  for (int steps_left = k / TILE_K - 1; steps_left >= 0; --steps_left) {
#pragma unroll
    for (int i = 0; i < SLICES; ++i) {
      if (i == SLICES - 1) {
        stage ^= STAGE_HALVES;
        next.put<Swizzled>(shared + stage);
        if (steps_left > 1) next.fetch(a += TILE_K, b += TILE_K * n, n, k);
        __syncthreads();
      }
      slices[(i + 1) % 2].load<Swizzled>(shared + stage, (i + 1) % SLICES);
      warp.add(slices[i % 2]);
    }
  }
  warp.store(c, d, n, block, alpha, beta);
}
