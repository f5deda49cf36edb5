// Rung 5. Larger tiles for block and warp use each loaded byte more often, and a shorter step frees the
// registers for their sums. The corners of A and B advance by addition, instead of being worked out anew.
// targets: sm_75 sm_87 sm_90a
// build: TILE_M=128 TILE_N=256 TILE_K=32 WARP_M=64 WARP_N=64 HALF_SUMS=0 BLOCKS=1
#include "chunks.cuh"
#include "warp_tile.cuh"

HGEMM_KERNEL {
  const Corner block = block_corner(m, n);
  a = at(a, k, block.top, 0), b += block.left;
  WarpTile warp;
  StepChunks next;
  next.fetch(a, b, n, k);
  for (int steps_left = k / TILE_K - 1; steps_left >= 0; --steps_left) {
    next.put<Swizzled>(shared);
    __syncthreads();
    if (steps_left) next.fetch(a += TILE_K, b += TILE_K * n, n, k);
    warp.multiply<Swizzled>(shared);
    __syncthreads();
  }
  warp.store(c, d, n, block, alpha, beta);
}
