// The first half of the fused build: from points to codes grouped by bucket, and a list of tasks.
// targets: sm_70 sm_75 sm_87 sm_90a
// build: TILE_ITEMS=32 SORTED_ITEMS=5 MOST_PARTS=32
// build: TILE_ITEMS=8 SORTED_ITEMS=5 MOST_PARTS=32
#include "../common/search.cuh"
#include "buckets.cuh"

static_assert(BUCKETS == THREADS * GROUP_BUCKETS, "each thread looks after one group");
constexpr int BATCH = 4;  // Loads in flight.
constexpr u32 PADDING = ~0u;  // Fills the last quad, and belongs to no bucket.

// Each block groups one tile in shared memory, so nothing is scattered across device memory.
// `sizes` holds bucket 8t + i at [i][t], and starts at zero.
extern "C" __global__ void __launch_bounds__(THREADS, 2)
    group_tiles(const float4* __restrict__ points, u32 n, uint4* __restrict__ grouped, u16* __restrict__ starts,
                u32* sizes) {
  extern __shared__ uint4 dynamic_shared[];
  u32* cursors = (u32*)dynamic_shared;
  u32* staged = cursors + BUCKETS;
  uint4* own_cursors = dynamic_shared + 2 * threadIdx.x;
  own_cursors[0] = own_cursors[1] = make_uint4(0, 0, 0, 0);
  __syncthreads();

  const u32 first = blockIdx.x * TILE, size = min(n - first, u32(TILE));
  const int own_end = size - threadIdx.x;
  u32 codes[TILE_ITEMS];
#pragma unroll
  for (int batch = 0; batch < TILE_ITEMS; batch += BATCH) {
    float4 loaded[BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; ++i)
      loaded[i] = __ldcs(points + first + min((batch + i) * THREADS + threadIdx.x, size - 1));
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
      codes[batch + i] = morton_code(loaded[i]);
      if ((batch + i) * THREADS < own_end) atomicAdd(cursors + (codes[batch + i] >> BUCKET_BITS), 1u);
    }
  }
  __syncthreads();

  const uint4 low = own_cursors[0], high = own_cursors[1];
  const u32 counts[GROUP_BUCKETS] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
  u32 own[GROUP_BUCKETS + 1] = {0}, total;
#pragma unroll
  for (int i = 0; i < GROUP_BUCKETS; ++i) {
    own[i + 1] = own[i] + counts[i];
    if (counts[i]) atomicAdd(sizes + i * THREADS + threadIdx.x, counts[i]);
  }
  const u32 before = block_exclusive_sum<THREADS>(own[GROUP_BUCKETS], total);
#pragma unroll
  for (u32& start : own) start += before;
  own_cursors[0] = make_uint4(own[0], own[1], own[2], own[3]);
  own_cursors[1] = make_uint4(own[4], own[5], own[6], own[7]);
  const Tiles tiles{grouped, starts, gridDim.x};
  *(uint4*)(starts + tiles.start_index(blockIdx.x, GROUP_BUCKETS * threadIdx.x)) =
      make_uint4(own[0] | own[1] << 16, own[2] | own[3] << 16, own[4] | own[5] << 16, own[6] | own[7] << 16);
  if (threadIdx.x == 0) starts[tiles.start_index(blockIdx.x, BUCKETS)] = size;
  __syncthreads();

#pragma unroll
  for (int i = 0; i < TILE_ITEMS; ++i) {
    // Shifted another way, or the compiler keeps each address from the count above and spills.
    const u32 bucket = __umulhi(codes[i], 1u << (32 - BUCKET_BITS));
    if (i * THREADS < own_end) staged[atomicAdd(cursors + bucket, 1u)] = codes[i];
  }
  if (size + threadIdx.x < TILE) staged[size + threadIdx.x] = PADDING;
  __syncthreads();
#pragma unroll
  for (int i = 0; i < TILE / 4; i += THREADS) grouped[first / 4 + i + threadIdx.x] = ((uint4*)staged)[i + threadIdx.x];
}

// A bucket of more than `heavy` points would keep every later one waiting for its count,
// so all blocks share the work of its bitmap here. Each block works out the same plan and writes a share.
extern "C" __global__ void __launch_bounds__(THREADS, 3)
    plan_tasks(const uint4* __restrict__ grouped, const u16* __restrict__ starts, u32 tile_count,
               const u32* __restrict__ sizes, u32 heavy, u32 part_size, Task* __restrict__ tasks,
               u64* __restrict__ status, uint4* __restrict__ part_bitmaps) {
  __shared__ uint4 bitmap[BITMAP_QUADS];
  __shared__ u32 first_parts[THREADS];
  const auto size_of = [&](u32 bucket) { return sizes[bucket % GROUP_BUCKETS * THREADS + bucket / GROUP_BUCKETS]; };
  const float parts_per_point = 1.f / part_size;
  const auto parts_of = [&](u32 size) {
    return size > heavy ? min(u32(size * parts_per_point) + 1, min(tile_count, u32(MOST_PARTS))) : 0;
  };
  // Parts are counted above bit 13, and tasks below.
  const auto tally_of = [&](u32 size) { return parts_of(size) << 13 | (size > 0); };
  u32 own = 0, group_size = 0, total;
#pragma unroll
  for (int i = 0; i < GROUP_BUCKETS; ++i) {
    const u32 size = sizes[i * THREADS + threadIdx.x];
    own += tally_of(size), group_size += size;
  }
  const bool is_sorted = group_size && group_size <= MOST_SORTED;
  u32 before = block_exclusive_sum<THREADS>(is_sorted ? 1 : own, total);
  first_parts[threadIdx.x] = before >> 13;
  if (threadIdx.x % gridDim.x == blockIdx.x) {
    if (is_sorted) tasks[before % (1 << 13)] = {group_size, u16(GROUP_BUCKETS * threadIdx.x), true};
#pragma unroll
    for (int i = 0; i < GROUP_BUCKETS; ++i) {
      const u32 bucket = GROUP_BUCKETS * threadIdx.x + i, size = is_sorted ? 0 : size_of(bucket);
      if (size) tasks[before % (1 << 13)] = {size, u16(bucket), false, before >> 13, parts_of(size)};
      before += tally_of(size);
      // The same numbers also cover every place in the list.
      if (bucket >= total % (1 << 13)) tasks[bucket] = {};
      status[bucket] = 0;
    }
  }
  __syncthreads();

  for (u32 slot = blockIdx.x; slot < total >> 13; slot += gridDim.x) {
    const u32 owner = count_up_to(first_parts, THREADS, slot) - 1;
    u32 bucket = GROUP_BUCKETS * owner, part = slot - first_parts[owner];
    while (part >= parts_of(size_of(bucket))) part -= parts_of(size_of(bucket++));
    const u32 size = size_of(bucket);
    Tiles{grouped, starts, tile_count}.fill_bitmap(bitmap, bucket, size, part, parts_of(size));
#pragma unroll
    for (int i = 0; i < BITMAP_QUADS; i += THREADS)
      part_bitmaps[slot * BITMAP_QUADS + i + threadIdx.x] = bitmap[i + threadIdx.x];
  }
}
