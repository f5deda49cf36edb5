// Rung 1. Tiles at three levels: the block's in shared memory, the warp's in registers, and the tensor
// core's, which ldmatrix lays out. The copy into shared memory is the plainest: one half at a time.
// targets: sm_75 sm_87 sm_90a
// build: TILE_M=128 TILE_N=128 TILE_K=64 WARP_M=64 WARP_N=32 HALF_SUMS=0 BLOCKS=1
#include "warp_tile.cuh"

template <int ROWS, int COLUMNS>
__device__ void copy(half* tile, const half* corner, int pitch) {
  for (int i = threadIdx.x; i < ROWS * COLUMNS; i += blockDim.x) tile[i] = *at(corner, pitch, i / COLUMNS, i % COLUMNS);
}

HGEMM_KERNEL {
  const Corner block = block_corner(m, n);
  WarpTile warp;
  for (int depth = 0; depth < k; depth += TILE_K) {
    copy<TILE_M, TILE_K>(shared, at(a, k, block.top, depth), k);
    copy<TILE_K, TILE_N>(shared + A_HALVES, at(b, n, depth, block.left), n);
    __syncthreads();
    warp.multiply<RowMajor>(shared);
    __syncthreads();
  }
  warp.store(c, d, n, block, alpha, beta);
}
