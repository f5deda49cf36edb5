// A tile dealt out to the block's threads in 128-bit chunks, neighbours to neighbours.
#pragma once
#include "block_tile.cuh"

template <int ROWS, int COLUMNS>
struct Chunks {
  static constexpr int PER_ROW = COLUMNS / CHUNK, ROWS_APART = THREADS / PER_ROW, PER_THREAD = ROWS / ROWS_APART;
  static_assert(THREADS % PER_ROW == 0 && ROWS % ROWS_APART == 0, "each thread takes the same number of chunks");

  __device__ static int row(int i) { return threadIdx.x / PER_ROW + i * ROWS_APART; }
  __device__ static int column() { return threadIdx.x % PER_ROW * CHUNK; }

  uint4 held[PER_THREAD];

  __device__ __forceinline__ void fetch(const half* corner, int pitch) {
#pragma unroll
    for (int i = 0; i < PER_THREAD; ++i) held[i] = *reinterpret_cast<const uint4*>(at(corner, pitch, row(i), column()));
  }

  template <template <int> class Layout>
  __device__ __forceinline__ void put(half* tile) const {
#pragma unroll
    for (int i = 0; i < PER_THREAD; ++i)
      *reinterpret_cast<uint4*>(tile + Layout<COLUMNS>::offset(row(i), column())) = held[i];
  }
};

// A thread's chunks of both tiles of one step.
struct StepChunks {
  Chunks<TILE_M, TILE_K> of_a;
  Chunks<TILE_K, TILE_N> of_b;

  __device__ __forceinline__ void fetch(const half* a_corner, const half* b_corner, int n, int k) {
    of_a.fetch(a_corner, k);
    of_b.fetch(b_corner, n);
  }

  template <template <int> class Layout>
  __device__ __forceinline__ void put(half* stage) const {
    of_a.put<Layout>(stage);
    of_b.put<Layout>(stage + A_HALVES);
  }
};
