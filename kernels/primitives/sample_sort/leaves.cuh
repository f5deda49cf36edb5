// Sorts each leaf in shared memory. A leaf spans a narrow range, over which most inputs are nearly even, so
// equal bins hold a key or two each, and a key finds its place by looking at the others in its bin.
#pragma once
#include "merge.cuh"

// Each thread scans BIN_VECTORS times eight 16-bit counters. The number is odd, to spread over the banks.
constexpr u32 BINS = THREADS * BIN_VECTORS * 8;
// Ranking a bin takes its size squared. From this size on, a power of two, merging is cheaper.
constexpr u32 CROWDED = 32;
constexpr int NEIGHBOURS = 2;

struct alignas(16) Binning {
  u32 shift, scale;
  bool exact;  // Whether each possible key has a bin of its own.

  __device__ explicit Binning(Key range) : shift(KEY_BITS - bit_width(range)), exact(range < BINS) {
    scale = exact ? 1u << bit_width(range) : u32(__fdividef(BINS, leading_bits(range)) * 0x1p32f) - 1;
  }
  __device__ u32 leading_bits(Key offset) const { return offset << shift >> (KEY_BITS - 32); }
  __device__ u32 operator()(Key offset) const { return __umulhi(leading_bits(offset), scale); }
};

struct LeafMemory {
  Key offsets[LEAF];  // Keys, less the leaf's lowest.
  uint4 zero;         // Where the bin before the first ends.
  uint4 bins[BINS / 8];
  u32 unused[WARP_SIZE];  // Counted by threads without a key, since a branch would serialise the atomics.
  // Read anew after each barrier, or the compiler keeps every key's bin in registers that it lacks.
  Binning binning;
  Segment leaf;
};

// Shared memory has no 16-bit atomics. Returns the earlier value.
__device__ __forceinline__ u32 increment(uint4* bins, u32 bin) {
  const u32 half = bin * 16 % 32;
  return atomicAdd((u32*)bins + bin / 2, 1u << half) >> half & 0xffff;
}

// Turns the bins' counts into their starts, and tells whether any is crowded. Ends with a barrier.
__device__ __forceinline__ bool scan_bins(uint4* bins) {
  uint4* own = bins + threadIdx.x * BIN_VECTORS;
  u32 sums = 0, any = 0;
#pragma unroll
  for (int i = 0; i < BIN_VECTORS; ++i) {
    const uint4 pairs = own[i];
    sums += pairs.x + pairs.y + pairs.z + pairs.w;
    any |= pairs.x | pairs.y | pairs.z | pairs.w;
  }
  u32 total;
  u32 start = block_exclusive_sum<THREADS>((sums & 0xffff) + (sums >> 16), total);
  const auto advance = [&](u32 pair) {
    const u32 starts = start * 0x10001 + (pair << 16);
    start = (starts + pair) >> 16;
    return starts;
  };
#pragma unroll
  for (int i = 0; i < BIN_VECTORS; ++i) {
    const uint4 pairs = own[i];
    own[i] = uint4{advance(pairs.x), advance(pairs.y), advance(pairs.z), advance(pairs.w)};
  }
  return __syncthreads_or(any & ~((CROWDED - 1) * 0x10001));
}

__device__ __forceinline__ bool is_sorted(const Key* keys, u32 count) {
  bool descends = false;
  for (u32 i = threadIdx.x + 1; i < count; i += THREADS) descends |= keys[i - 1] > keys[i];
  return !__syncthreads_or(descends);
}

// The outermost leaves are bounded only by the type's range, which would put all their keys into few bins.
__device__ __forceinline__ void tighten(Segment& leaf, const Key (&own)[LEAF_ITEMS]) {
  __shared__ Key lows[THREADS / WARP_SIZE], highs[THREADS / WARP_SIZE];
  Key low = LAST_KEY, high = 0;
#pragma unroll
  for (int i = 0; i < LEAF_ITEMS; ++i) {
    if (i * THREADS < int(leaf.count - threadIdx.x)) low = min(low, own[i]);
    high = max(high, own[i]);
  }
#pragma unroll 1
  for (int lanes = WARP_SIZE / 2; lanes; lanes /= 2) {
    low = min(low, __shfl_xor_sync(ALL_LANES, low, lanes));
    high = max(high, __shfl_xor_sync(ALL_LANES, high, lanes));
  }
  if (lane_id() == 0) lows[warp_id()] = low, highs[warp_id()] = high;
  __syncthreads();
#pragma unroll 1
  for (int warp = 0; warp < THREADS / WARP_SIZE; ++warp) low = min(low, lows[warp]), high = max(high, highs[warp]);
  leaf.low = low;
  leaf.high = high;
}

// Puts the keys into `offsets` in the order of their bins, and tells whether that leaves them sorted.
__device__ __forceinline__ bool bin_keys(LeafMemory& memory, Segment leaf, Key (&own)[LEAF_ITEMS]) {
  if (leaf.low == 0 || leaf.high == LAST_KEY) tighten(leaf, own);
  __syncthreads();
#pragma unroll
  for (int i = 0; i < BIN_VECTORS; ++i) memory.bins[i * THREADS + threadIdx.x] = uint4{};
  if (threadIdx.x == 0) {
    memory.zero = uint4{};
    memory.binning = Binning(max(leaf.high - leaf.low, 1ull));
    memory.leaf = leaf;
  }
  __syncthreads();

  const u32 unused_bin = BINS + 2 * lane_id();
  Binning bin_of = memory.binning;
  int left = memory.leaf.count - threadIdx.x;
#pragma unroll
  for (int i = 0; i < LEAF_ITEMS; ++i) {
    own[i] -= Key(leaf.low);
    increment(memory.bins, i * THREADS < left ? bin_of(own[i]) : unused_bin);
  }
  __syncthreads();
  const bool crowded = scan_bins(memory.bins);

  bin_of = memory.binning;
  left = memory.leaf.count - threadIdx.x;
#pragma unroll
  for (int i = 0; i < LEAF_ITEMS; ++i) {
    const u32 place = increment(memory.bins, i * THREADS < left ? bin_of(own[i]) : unused_bin);
    if (i * THREADS < left) memory.offsets[place] = own[i];
  }
  __syncthreads();
  if (bin_of.exact || !crowded) return bin_of.exact;
  if (!is_sorted(memory.offsets, memory.leaf.count)) merge_sort_shared<LEAF_ITEMS>(memory.leaf.count);
  return true;
}

__device__ __forceinline__ void write_keys(const LeafMemory& memory, bool sorted, Bits* out) {
  const Key* offsets = memory.offsets;
  const u16* ends = (const u16*)memory.bins;
  const Binning bin_of = memory.binning;
  const u32 count = memory.leaf.count;
  const Key low = memory.leaf.low;
  out += memory.leaf.start;
  if (sorted) {
#pragma unroll 4
    for (u32 i = threadIdx.x; i < count; i += THREADS) out[i] = bits_of(offsets[i] + low);
    return;
  }
#pragma unroll 2
  for (u32 i = threadIdx.x; i < count; i += THREADS) {
    const Key offset = offsets[i];
    const u32 bin = bin_of(offset), begin = (ends + bin)[-1], end = ends[bin];
    u32 place = i;
    // Few bins reach past the nearest neighbours, which are compared without a loop.
#pragma unroll
    for (int step = 1; step <= NEIGHBOURS; ++step) {
      if (begin + step <= i) place -= offsets[i - step] > offset;
      if (i + step < end) place += offsets[i + step] < offset;
    }
    if (end - begin > NEIGHBOURS + 1) {
#pragma unroll 1
      for (u32 other = begin; other + NEIGHBOURS < i; ++other) place -= offsets[other] > offset;
#pragma unroll 1
      for (u32 other = i + NEIGHBOURS + 1; other < end; ++other) place += offsets[other] < offset;
    }
    out[place] = bits_of(offset + low);
  }
}

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    sort_leaves(const Segment* leaves, const u32* leaf_count, Bits* out, const Key* spare) {
  LeafMemory& memory = *dynamic_shared<LeafMemory>();
  const u32 count = *leaf_count;
  Segment leaf;
  Key own[LEAF_ITEMS];
  // The next leaf's keys are on their way while the last one's are written.
  const auto fetch = [&](u32 index) {
    leaf = index < count ? leaves[index] : Segment{};
    load_keys((leaf.in_spare ? spare : out) + leaf.start, leaf.low == leaf.high ? 0 : leaf.count, own);
  };
  fetch(blockIdx.x);
  for (u32 next = blockIdx.x + gridDim.x; leaf.count; next += gridDim.x) {
    if (leaf.low == leaf.high) {
      for (u32 i = threadIdx.x; i < leaf.count; i += THREADS) out[leaf.start + i] = bits_of(leaf.low);
      fetch(next);
    } else {
      const bool sorted = bin_keys(memory, leaf, own);
      fetch(next);
      write_keys(memory, sorted, out);
    }
  }
}
