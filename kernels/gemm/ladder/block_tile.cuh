// What every rung computes, D = alpha AB + beta C, and how a block and its warps divide it.
//
// A block owns a TILE_M by TILE_N tile of D and walks along K in steps of TILE_K. Each warp owns WARP_M by
// WARP_N of that. The launcher pads the matrices to whole tiles, so no rung checks bounds.
#pragma once
#include <cuda_fp16.h>

#include "../tile_order.cuh"

constexpr int WARPS_ACROSS = TILE_N / WARP_N, THREADS = 32 * WARPS_ACROSS * (TILE_M / WARP_M);
constexpr int A_HALVES = TILE_M * TILE_K, STAGE_HALVES = A_HALVES + TILE_K * TILE_N;
constexpr int CHUNK = 8;  // halves in 128 bits

extern __shared__ __align__(128) half shared[];

// BLOCKS of them must fit an SM's registers.
#define HGEMM_KERNEL                                                                                         \
  extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS)                                              \
      hgemm(const half* __restrict__ a, const half* __restrict__ b, const half* __restrict__ c,              \
            half* __restrict__ d, int m, int n, int k, float alpha, float beta)

__device__ __forceinline__ Corner block_corner(int m, int n) { return tile_corner<TILE_M, TILE_N>(blockIdx.x, m, n); }

__device__ __forceinline__ Corner warp_corner() {
  const int warp = threadIdx.x / 32;
  return {warp / WARPS_ACROSS * WARP_M, warp % WARPS_ACROSS * WARP_N};
}

template <class Half>
__device__ __forceinline__ Half* at(Half* matrix, int pitch, int row, int column) {
  return matrix + size_t(row) * pitch + column;
}
