// Rung 4. The next step's chunks are fetched before this step's arithmetic, and wait in registers until it
// is over. The latency of global memory passes while the tensor cores work.
// targets: sm_75 sm_87 sm_90a
// build: TILE_M=128 TILE_N=128 TILE_K=64 WARP_M=64 WARP_N=32 HALF_SUMS=0 BLOCKS=1
#include "chunks.cuh"
#include "warp_tile.cuh"

HGEMM_KERNEL {
  const Corner block = block_corner(m, n);
  WarpTile warp;
  StepChunks next;
  next.fetch(at(a, k, block.top, 0), at(b, n, 0, block.left), n, k);
  for (int depth = TILE_K; depth <= k; depth += TILE_K) {
    next.put<Swizzled>(shared);
    __syncthreads();
    if (depth < k) next.fetch(at(a, k, block.top, depth), at(b, n, depth, block.left), n, k);
    warp.multiply<Swizzled>(shared);
    __syncthreads();
  }
  warp.store(c, d, n, block, alpha, beta);
}
