// The lists through which one kernel hands work to the next. Their sizes are repeated in __init__.py.
#pragma once
#include "../../common/search.cuh"
#include "order.cuh"

// The most keys that a block sorts in shared memory. LEAF_ITEMS is odd, to spread threads over the banks.
constexpr u32 LEAF = THREADS * LEAF_ITEMS;
constexpr u32 TILE = THREADS * TILE_ITEMS;

// Positions whose keys are known to lie in [low, high], and to belong nowhere else.
struct alignas(16) Segment {
  u64 low, high;
  u32 start, count;
  u64 in_spare;  // Else the keys are in the output array.
};

// The part of a segment that one block counts and scatters.
struct alignas(16) Chunk {
  u32 segment, start;
  u64 count;
};

template <typename T>
__device__ __forceinline__ T* dynamic_shared() {
  extern __shared__ uint4 memory[];
  return (T*)memory;
}

// Item i of a thread is key i * THREADS + threadIdx.x.
template <int ITEMS>
__device__ __forceinline__ void load_keys(const Key* source, int count, Key (&keys)[ITEMS]) {
  source += threadIdx.x;
  const int left = count - threadIdx.x;
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) keys[i] = i * THREADS < left ? source[i * THREADS] : 0;
}
