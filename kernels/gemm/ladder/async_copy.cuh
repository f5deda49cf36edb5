// cp.async copies straight into shared memory, past the registers, in groups that complete in order.
#pragma once
#include "chunks.cuh"
#include "layouts.cuh"

template <int ROWS, int COLUMNS>
__device__ __forceinline__ void start_tile_copy(half* tile, const half* corner, int pitch) {
  using Mine = Chunks<ROWS, COLUMNS>;
#pragma unroll
  for (int i = 0; i < Mine::PER_THREAD; ++i) {
    const unsigned to = __cvta_generic_to_shared(tile + Swizzled<COLUMNS>::offset(Mine::row(i), Mine::column()));
    asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;" ::"r"(to),
                 "l"(at(corner, pitch, Mine::row(i), Mine::column())) : "memory");
  }
}

__device__ __forceinline__ void start_copies(half* stage, const half* a_corner, const half* b_corner, int n, int k) {
  start_tile_copy<TILE_M, TILE_K>(stage, a_corner, k);
  start_tile_copy<TILE_K, TILE_N>(stage + A_HALVES, b_corner, n);
}

// Steps past the end still close an empty group, so that the count of pending groups always means the same.
__device__ __forceinline__ void close_step() { asm volatile("cp.async.commit_group;" ::: "memory"); }

// Waits until the oldest of the STAGES - 1 steps under way has arrived, for the whole block.
__device__ __forceinline__ void wait_for_step() {
  asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
  __syncthreads();
}
