// Rung 2. The copy moves 128 bits at a time and is unrolled (chunks.cuh): an eighth of the instructions,
// and all of a thread's loads are in flight before it waits for the first.
// targets: sm_75 sm_87 sm_90a
// build: TILE_M=128 TILE_N=128 TILE_K=64 WARP_M=64 WARP_N=32 HALF_SUMS=1 BLOCKS=1
#include "chunks.cuh"
#include "warp_tile.cuh"

HGEMM_KERNEL {
  const Corner block = block_corner(m, n);
  WarpTile warp;
  for (int depth = 0; depth < k; depth += TILE_K) {
    StepChunks chunks;
    chunks.fetch(at(a, k, block.top, depth), at(b, n, depth, block.left), n, k);
    chunks.put<RowMajor>(shared);
    __syncthreads();
    warp.multiply<RowMajor>(shared);
    __syncthreads();
  }
  warp.store(c, d, n, block, alpha, beta);
}
