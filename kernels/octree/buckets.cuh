// A bucket is a cell of level 4. Its 2^18 possible codes fit in shared memory as a bitmap,
// so setting their bits sorts them and drops the repeats.
#pragma once
#include "cells.cuh"

constexpr int THREADS = 512;
constexpr int BUCKET_LEVEL = 4;
constexpr int BUCKETS = 1 << 3 * BUCKET_LEVEL;
constexpr int BUCKET_BITS = CODE_BITS - 3 * BUCKET_LEVEL;
constexpr int BITMAP_QUADS = (1 << BUCKET_BITS) / 128;  // A quad is 16 bytes.
constexpr int TILE = THREADS * TILE_ITEMS;

// The codes of each tile of points, grouped by bucket into segments.
struct Tiles {
  const uint4* codes;
  const u16* starts;
  u32 count;

  // Sixteen buckets of all tiles lie together, which suits both the writer and the reader.
  __device__ u32 start_index(u32 tile, u32 bucket) const { return (bucket / 16 * count + tile) * 16 + bucket % 16; }
};

struct __align__(16) BucketPlan {
  u32 size;        // Points, repeats included.
  u32 position;    // Among the buckets that have points.
  u32 first_part;  // A heavy bucket's bitmap is made beforehand, in parts.
  u32 parts;
};

__device__ __forceinline__ void clear_bitmap(uint4* bitmap) {
#pragma unroll
  for (int i = 0; i < BITMAP_QUADS; i += THREADS) bitmap[i + threadIdx.x] = make_uint4(0, 0, 0, 0);
}

constexpr int QUADS_IN_FLIGHT = 3;

// A quad at a segment's edge also holds codes of other buckets.
__device__ __forceinline__ void set_bits(u32* bitmap, u32 bucket, const uint4* quads, u32 first, u32 end, u32 stride) {
  uint4 loaded[QUADS_IN_FLIGHT];
#pragma unroll
  for (int i = 0; i < QUADS_IN_FLIGHT; ++i)
    if (first + i * stride < end) loaded[i] = __ldg(quads + first + i * stride);
#pragma unroll
  for (int i = 0; i < QUADS_IN_FLIGHT; ++i) {
    if (first + i * stride >= end) break;
    const u32 codes[4] = {loaded[i].x, loaded[i].y, loaded[i].z, loaded[i].w};
#pragma unroll
    for (const u32 code : codes) {
      const u32 inside = code ^ bucket << BUCKET_BITS;
      if (inside < 1 << BUCKET_BITS) atomicOr(bitmap + inside / 32, 1u << inside % 32);
    }
  }
}

// Sets the bits of the bucket's codes in every `parts`-th tile. 2^lane_bits lanes read each segment,
// and the whole warp helps with one that proves too long for them.
__device__ __forceinline__ void fill_bitmap(u32* bitmap, u32 bucket, const Tiles& tiles, u32 part, u32 parts,
                                            u32 lane_bits) {
  const u32 lanes = 1 << lane_bits, member = threadIdx.x & (lanes - 1);
  for (u32 tile = part + (threadIdx.x >> lane_bits) * parts; __any_sync(ALL_LANES, tile < tiles.count);
       tile += (THREADS >> lane_bits) * parts) {
    u32 first = 0, end = 0;
    if (tile < tiles.count) {
      const u32 start = __ldg(tiles.starts + tiles.start_index(tile, bucket));
      const u32 stop = __ldg(tiles.starts + tiles.start_index(tile, bucket + 1));
      first = tile * (TILE / 4) + start / 4;
      end = start < stop ? tile * (TILE / 4) + (stop + 3) / 4 : first;
    }
    set_bits(bitmap, bucket, tiles.codes, first + member, end, lanes);
    first += QUADS_IN_FLIGHT * lanes;
    for (u32 unfinished = __ballot_sync(ALL_LANES, member == 0 && first < end); unfinished;
         unfinished &= unfinished - 1) {
      const int lane = __ffs(unfinished) - 1;
      const u32 long_end = __shfl_sync(ALL_LANES, end, lane);
      for (u32 quad = __shfl_sync(ALL_LANES, first, lane) + lane_id(); quad < long_end;
           quad += QUADS_IN_FLIGHT * WARP_SIZE)
        set_bits(bitmap, bucket, tiles.codes, quad, long_end, WARP_SIZE);
    }
  }
}

// Enough lanes for a segment of the average length, and enough to keep the whole block busy.
__device__ __forceinline__ u32 lane_bits_for(u32 size, u32 tiles, u32 parts) {
  const float by_length = size / (3.f * tiles), by_threads = float(THREADS * parts) / tiles;
  return 31 - __clz(min(max(int(fmaxf(by_length, by_threads)), 1), WARP_SIZE));
}
