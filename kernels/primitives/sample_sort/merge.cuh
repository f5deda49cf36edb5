// Merge sort by one block: slower than binning, but indifferent to how the keys are spread.
#pragma once
#include "work.cuh"

// Merges pairs of sorted runs of `width` slots of ITEMS keys, and returns slot `slot` of the result.
template <typename Index, int ITEMS>
__device__ __forceinline__ void merge_slot(const Key* keys, Index count, Index width, Index slot,
                                           Key (&merged)[ITEMS]) {
  const Index begin = (slot & ~(2 * width - 1)) * ITEMS, skipped = slot * ITEMS - begin;
  const Index middle = min(begin + width * ITEMS, count), end = min(middle + width * ITEMS, count);
  Index low = skipped - min(skipped, end - middle), high = min(skipped, middle - begin);
  while (low < high) {
    const Index taken = (low + high) / 2;
    if (keys[begin + taken] <= keys[middle + skipped - 1 - taken]) low = taken + 1;
    else high = taken;
  }
  // A spent run reads as LAST_KEY. Taking that in place of a real LAST_KEY gives the same output.
  Index left = begin + low, right = middle + skipped - low;
  Key from_left = left < middle ? keys[left] : LAST_KEY, from_right = right < end ? keys[right] : LAST_KEY;
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) {
    const bool take_left = from_left <= from_right;
    merged[i] = take_left ? from_left : from_right;
    const Index next = take_left ? ++left : ++right;
    const Key following = next < (take_left ? middle : end) ? keys[next] : LAST_KEY;
    (take_left ? from_left : from_right) = following;
  }
}

// Sorts the first `count` of THREADS * ITEMS keys in shared memory. Starts and ends with a barrier.
template <int ITEMS>
__device__ __forceinline__ void merge_sort_shared(u32 count) {
  Key* keys = dynamic_shared<Key>();
  const u32 first = threadIdx.x * ITEMS;
  Key own[ITEMS] = {};
  __syncthreads();
  if (first < count) {
#pragma unroll
    for (int i = 0; i < ITEMS; ++i) own[i] = first + i < count ? keys[first + i] : LAST_KEY;
#pragma unroll 1
    for (int round = 0; round < ITEMS; round += 2) {
#pragma unroll
      for (int parity = 0; parity < 2; ++parity) {
#pragma unroll
        for (int i = parity; i + 1 < ITEMS; i += 2) {
          const Key a = own[i], b = own[i + 1];
          own[i] = a < b ? a : b;
          own[i + 1] = a < b ? b : a;
        }
      }
    }
  }
#pragma unroll 1
  for (u32 width = 1;; width *= 2) {
    if (first < count) {
#pragma unroll
      for (int i = 0; i < ITEMS; ++i) keys[first + i] = own[i];
    }
    __syncthreads();
    if (width * ITEMS >= count) return;
    if (first < count) merge_slot<u32>(keys, count, width, threadIdx.x, own);
    __syncthreads();
  }
}

extern "C" __global__ void __launch_bounds__(THREADS) sort_small(const Bits* in, u32 count, Bits* out) {
  Key* keys = dynamic_shared<Key>();
#pragma unroll 5
  for (u32 i = threadIdx.x; i < count; i += THREADS) keys[i] = key_of(in[i]);
  merge_sort_shared<LEAF_ITEMS>(count);
  for (u32 i = threadIdx.x; i < count; i += THREADS) out[i] = bits_of(keys[i]);
}

__device__ __forceinline__ void merge_runs(Bits* out, Key* spare, u64 count) {
  Key *from = spare, *to = out;
  for (u64 i = threadIdx.x; i < count; i += THREADS) from[i] = key_of(out[i]);
  __syncthreads();
  for (u64 width = THREADS; width * LEAF_ITEMS < count; width *= 2) {
    for (u64 slot = threadIdx.x; slot * LEAF_ITEMS < count; slot += THREADS) {
      Key merged[LEAF_ITEMS];
      merge_slot(from, count, width, slot, merged);
#pragma unroll
      for (int i = 0; i < LEAF_ITEMS; ++i)
        if (slot * LEAF_ITEMS + i < count) to[slot * LEAF_ITEMS + i] = merged[i];
    }
    Key* const written = to;
    to = from;
    from = written;
    __syncthreads();
  }
  for (u64 i = threadIdx.x; i < count; i += THREADS) out[i] = bits_of(from[i]);
}

// Merges the sorted leaves of each bucket that the last level left too large, as an unlucky sample can.
extern "C" __global__ void __launch_bounds__(THREADS)
    merge_leaves(const Segment* segments, const u32* segment_count, Bits* out, Key* spare) {
  for (u32 i = blockIdx.x; i < *segment_count; i += gridDim.x)
    merge_runs(out + segments[i].start, spare + segments[i].start, segments[i].count);
}
