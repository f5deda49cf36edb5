// Rung 3. ldmatrix reads the same chunk of eight rows, and in a row-major tile all eight lie in the same
// banks. The swizzled layout (layouts.cuh) spreads them over all banks, and wastes no memory on padding.
// targets: sm_75 sm_87 sm_90a
// build: TILE_M=128 TILE_N=128 TILE_K=64 WARP_M=64 WARP_N=32 HALF_SUMS=0 BLOCKS=1
#include "chunks.cuh"
#include "warp_tile.cuh"

HGEMM_KERNEL {
  const Corner block = block_corner(m, n);
  WarpTile warp;
  for (int depth = 0; depth < k; depth += TILE_K) {
    StepChunks chunks;
    chunks.fetch(at(a, k, block.top, depth), at(b, n, depth, block.left), n, k);
    chunks.put<Swizzled>(shared);
    __syncthreads();
    warp.multiply<Swizzled>(shared);
    __syncthreads();
  }
  warp.store(c, d, n, block, alpha, beta);
}
