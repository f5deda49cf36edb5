// What the kernels of the fused build hand on. A bucket is a cell of level 4, and a group one of level 3.
#pragma once
#include "cells.cuh"

constexpr int THREADS = 512, WARPS = THREADS / WARP_SIZE;
constexpr int BUCKET_LEVEL = 4;
constexpr int BUCKETS = 1 << 3 * BUCKET_LEVEL, GROUP_BUCKETS = 8;
constexpr int BUCKET_BITS = CODE_BITS - 3 * BUCKET_LEVEL;
constexpr int BITMAP_QUADS = (1 << BUCKET_BITS) / 128;  // A quad is 16 bytes.
constexpr int TILE = THREADS * TILE_ITEMS;
constexpr int QUADS_IN_FLIGHT = 3;
// A group with no more points is sorted. The buckets of a fuller one get a bitmap each.
constexpr int MOST_SORTED = THREADS * SORTED_ITEMS;

// A block's work: the group that starts at `bucket`, or that bucket alone.
struct __align__(16) Task {
  u32 size;  // Points, repeats included.
  u16 bucket, is_group;
  u32 first_part, parts;  // A heavy bucket's bitmap is made beforehand, in parts.
};

// The codes and nodes of whole buckets, as the look-back sums them.
struct Totals {
  u64 packed;

  __device__ static Totals of(u32 codes, u32 nodes) { return {codes | u64(nodes) << 32}; }
  __device__ u32 codes() const { return u32(packed); }
  __device__ u32 nodes() const { return packed >> 32; }
};

struct Output {
  u32* codes;
  Octree tree;
  u64* status;     // For each task.
  Totals* totals;  // For each bucket.
};

// The codes of each tile of points, grouped by bucket into segments.
struct Tiles {
  const uint4* codes;
  const u16* starts;
  u32 count;

  // Sixteen buckets of all tiles lie together, which suits both the writer and the reader.
  __device__ u32 start_index(u32 tile, u32 bucket) const { return (bucket / 16 * count + tile) * 16 + bucket % 16; }

  // Visits the low BITS bits of the codes, `size` in all, that agree with `bucket` in the others, in every
  // `parts`-th tile. A few lanes read each segment, and the whole warp helps with one that proves too long.
  template <int BITS, typename Visit>
  __device__ __forceinline__ void for_each_code(u32 bucket, u32 size, u32 part, u32 parts, Visit visit) const {
    // A quad at a segment's edge also holds codes of other buckets.
    const auto visit_quads = [&](u32 first, u32 end, u32 stride) {
      uint4 loaded[QUADS_IN_FLIGHT];
#pragma unroll
      for (int i = 0; i < QUADS_IN_FLIGHT; ++i)
        if (first + i * stride < end) loaded[i] = __ldg(codes + first + i * stride);
#pragma unroll
      for (int i = 0; i < QUADS_IN_FLIGHT; ++i) {
        if (first + i * stride >= end) break;
        const u32 quad[4] = {loaded[i].x, loaded[i].y, loaded[i].z, loaded[i].w};
#pragma unroll
        for (const u32 code : quad)
          if (const u32 inside = code ^ bucket << BUCKET_BITS; inside < 1 << BITS) visit(inside);
      }
    };

    // Enough lanes for a segment of the average length, and enough to keep the whole block busy.
    const float by_length = size / (3.f * count), by_threads = float(THREADS * parts) / count;
    const u32 lane_bits = 31 - __clz(min(max(int(fmaxf(by_length, by_threads)), 1), WARP_SIZE));
    const u32 lanes = 1 << lane_bits, member = threadIdx.x & (lanes - 1);
    // Neighbouring tiles go to different warps, since a scan in spatial order has its long segments together.
    for (u32 tile = part + ((lane_id() >> lane_bits) * WARPS + warp_id()) * parts; __any_sync(ALL_LANES, tile < count);
         tile += (THREADS >> lane_bits) * parts) {
      u32 first = 0, end = 0;
      if (tile < count) {
        const u32 start = __ldg(starts + start_index(tile, bucket));
        const u32 stop = __ldg(starts + start_index(tile, bucket + (1 << (BITS - BUCKET_BITS))));
        first = tile * (TILE / 4) + start / 4;
        end = start < stop ? tile * (TILE / 4) + (stop + 3) / 4 : first;
      }
      visit_quads(first + member, end, lanes);
      first += QUADS_IN_FLIGHT * lanes;
      for (u32 unfinished = __ballot_sync(ALL_LANES, member == 0 && first < end); unfinished;
           unfinished &= unfinished - 1) {
        const int lane = __ffs(unfinished) - 1;
        const u32 long_end = __shfl_sync(ALL_LANES, end, lane);
        for (u32 quad = __shfl_sync(ALL_LANES, first, lane) + lane_id(); quad < long_end;
             quad += QUADS_IN_FLIGHT * WARP_SIZE)
          visit_quads(quad, long_end, WARP_SIZE);
      }
    }
  }

  // A bucket's 2^18 possible codes fit in shared memory as bits, and setting them sorts them and drops repeats.
  // Ends with a barrier.
  __device__ __forceinline__ void fill_bitmap(uint4* bitmap, u32 bucket, u32 size, u32 part, u32 parts) const {
#pragma unroll
    for (int i = 0; i < BITMAP_QUADS; i += THREADS) bitmap[i + threadIdx.x] = make_uint4(0, 0, 0, 0);
    __syncthreads();
    for_each_code<BUCKET_BITS>(bucket, size, part, parts,
                               [&](u32 code) { atomicOr((u32*)bitmap + code / 32, 1u << code % 32); });
    __syncthreads();
  }
};
