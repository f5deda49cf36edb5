// A warp's tile of D: its sums, the products that feed them, and the epilogue.
#pragma once
#include "layouts.cuh"
#include "mma.cuh"

constexpr int SLICES = TILE_K / 16, SQUARES_DOWN = WARP_M / 16, SQUARES_ACROSS = WARP_N / 16;

// The warp's share of 16 columns of A's tile and 16 rows of B's, in squares of 16 by 16.
struct Slice {
  unsigned a[SQUARES_DOWN][4], b[SQUARES_ACROSS][4];

  template <template <int> class Layout>
  __device__ __forceinline__ void load(const half* stage, int slice) {
    const Corner warp = warp_corner();
    const int row = threadIdx.x % 16, column = threadIdx.x / 16 % 2 * CHUNK;
#pragma unroll
    for (int i = 0; i < SQUARES_DOWN; ++i)
      ldmatrix<false>(a[i], stage + Layout<TILE_K>::offset(warp.top + row, slice * 16 + column) + i * 16 * TILE_K);
#pragma unroll
    for (int j = 0; j < SQUARES_ACROSS; ++j)
      ldmatrix<true>(b[j], stage + A_HALVES + Layout<TILE_N>::offset(row, warp.left + j * 16 + column) +
                               slice * 16 * TILE_N);
  }
};

struct WarpTile {
  Sums sums[SQUARES_DOWN][2 * SQUARES_ACROSS] = {};

  __device__ __forceinline__ void add(const Slice& of_a, const Slice& of_b) {
#pragma unroll
    for (int i = 0; i < SQUARES_DOWN; ++i)
#pragma unroll
      for (int j = 0; j < 2 * SQUARES_ACROSS; ++j) sums[i][j].add(of_a.a[i], of_b.b[j / 2] + j % 2 * 2);
  }

  __device__ __forceinline__ void add(const Slice& slice) { add(slice, slice); }

  // Adds the product of the two tiles in a stage of shared memory: A's, then B's.
  template <template <int> class Layout>
  __device__ __forceinline__ void multiply(const half* stage) {
#pragma unroll
    for (int i = 0; i < SLICES; ++i) {
      Slice slice;
      slice.load<Layout>(stage, i);
      add(slice);
    }
  }

  __device__ __forceinline__ void store(const half* c, half* d, int n, Corner block, float alpha, float beta) const {
    const Corner warp = warp_corner();
    const int top = block.top + warp.top + threadIdx.x % 32 / 4, left = block.left + warp.left + threadIdx.x % 4 * 2;
#pragma unroll
    for (int i = 0; i < 2 * SQUARES_DOWN; ++i)
#pragma unroll
      for (int j = 0; j < 2 * SQUARES_ACROSS; ++j) {
        const float2 sum = sums[i / 2][j].pair(i % 2);
        const float2 old = __half22float2(reinterpret_cast<const half2*>(at(c, n, top + i * 8, left))[j * 4]);
        reinterpret_cast<half2*>(at(d, n, top + i * 8, left))[j * 4] =
            __floats2half2_rn(alpha * sum.x + beta * old.x, alpha * sum.y + beta * old.y);
      }
  }
};
