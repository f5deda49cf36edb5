// Moves each segment's keys into its buckets: count, plan, scatter.
// Equal keys are alike, so their order is free, and atomics can do the ranking.
#pragma once
#include "splitters.cuh"

constexpr u32 PADDING_BUCKET = THREADS - 1;

// Finds the buckets of a chunk's next tile. `left` keys of the chunk remain, and level 0 has loaded `Bits`.
__device__ __forceinline__ void classify_tile(const Buckets& table, u32 left, int level, Key (&keys)[TILE_ITEMS],
                                              u32 (&buckets)[TILE_ITEMS]) {
  if (level == 0) {
#pragma unroll
    for (int i = 0; i < TILE_ITEMS; ++i) keys[i] = key_of(keys[i]);
  }
  table.classify(keys, buckets);
  if (left >= TILE) return;
#pragma unroll
  for (int i = 0; i < TILE_ITEMS; ++i)
    if (i * THREADS >= int(left - threadIdx.x)) buckets[i] = PADDING_BUCKET;
}

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    count_buckets(const Key* __restrict__ source, const Chunk* chunks, const u32* chunk_count, const Buckets* tables,
                  u32* counts, int level) {
  __shared__ Buckets table;
  __shared__ u32 own_counts[THREADS];
  if (blockIdx.x >= *chunk_count) return;
  const Chunk chunk = chunks[blockIdx.x];
  Key keys[TILE_ITEMS];
  source += chunk.start;
  load_keys(source, chunk.count, keys);
  table.load(tables[chunk.segment]);
  own_counts[threadIdx.x] = 0;
  __syncthreads();
  for (int left = chunk.count; left > 0; left -= TILE) {
    u32 buckets[TILE_ITEMS];
    classify_tile(table, left, level, keys, buckets);
    load_keys(source += TILE, left - TILE, keys);
#pragma unroll
    for (int i = 0; i < TILE_ITEMS; ++i) atomicAdd(own_counts + buckets[i], 1u);
  }
  __syncthreads();
  if (threadIdx.x != PADDING_BUCKET && own_counts[threadIdx.x])
    atomicAdd(counts + chunk.segment * THREADS + threadIdx.x, own_counts[threadIdx.x]);
}

// Lengthens a list by `wanted` entries for each lane, with one atomic for the warp. Returns the lane's first.
__device__ __forceinline__ u32 reserve(u32* length, u32 wanted) {
  const u32 inclusive = warp_inclusive_sum(wanted);
  const u32 first = lane_id() == WARP_SIZE - 1 && inclusive ? atomicAdd(length, inclusive) : 0;
  return __shfl_sync(ALL_LANES, first, WARP_SIZE - 1) + inclusive - wanted;
}

// Turns counts into cursors. Runs of small buckets become leaves; a large bucket becomes a segment of the next
// level, whose numbers of segments and chunks are `next_counts`. After the last level, which has no
// `next_chunks`, such a segment is sorted as several leaves and merged.
extern "C" __global__ void __launch_bounds__(THREADS)
    plan_buckets(const Segment* segments, const u32* segment_count, u32 bucket_size, const Buckets* tables, u32* counts,
                 u32 in_spare, Segment* leaves, u32* leaf_count, Segment* next_segments, Chunk* next_chunks,
                 u32* next_counts, u32 chunk_size, u32 run_size) {
  __shared__ u32 ends[THREADS];
  __shared__ u16 run_ends[THREADS];
  __shared__ bool starts_run[THREADS];
  if (blockIdx.x >= *segment_count) return;
  const Segment segment = segments[blockIdx.x];
  const u32 buckets = bucket_count(segment.count, bucket_size), bucket = threadIdx.x;
  u32& counter = counts[blockIdx.x * THREADS + bucket];
  u32 total;
  const u32 count = counter, before = block_exclusive_sum<THREADS>(count, total);
  counter = segment.start + before;
  ends[bucket] = before + count;
  starts_run[bucket] = false;
  __syncthreads();
  const u32 run_end = max(count_up_to(ends, buckets, before + run_size), bucket + 1);
  run_ends[bucket] = run_end;
  __syncthreads();
  if (bucket == 0)
    for (u32 first = 0; first < buckets; first = run_ends[first]) starts_run[first] = true;
  __syncthreads();

  const Key* splitters = tables[blockIdx.x].splitters;
  const Segment run = {bucket ? splitters[bucket - 1] : segment.low,
                       run_end < buckets ? splitters[run_end - 1] - 1 : segment.high, segment.start + before,
                       starts_run[bucket] ? ends[run_end - 1] - before : 0, in_spare};
  const bool unfinished = run.count > LEAF && run.low != run.high;
  const bool descends = unfinished && next_chunks;
  Segment* leaf = leaves + reserve(leaf_count, descends ? 0 : (run.count + LEAF - 1) / LEAF);
  const u32 index = unfinished ? atomicAdd(next_counts, 1u) : 0;
  if (unfinished) next_segments[index] = run;
  if (descends) {
    Chunk* chunk = next_chunks + atomicAdd(next_counts + 1, (run.count - 1) / chunk_size + 1);
    for (u32 done = 0; done < run.count; done += chunk_size)
      *chunk++ = {index, run.start + done, min(run.count - done, chunk_size)};
  } else {
    for (u32 done = 0; done < run.count; done += LEAF)
      *leaf++ = {run.low, run.high, run.start + done, min(run.count - done, LEAF), in_spare};
  }
}

struct ScatterMemory {
  Buckets table;
  // A tile is put in bucket order here first, so that neighbouring threads write to neighbouring addresses.
  Key staged[TILE];
  u16 staged_buckets[TILE];
};

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    scatter_buckets(const Key* __restrict__ source, const Chunk* chunks, const u32* chunk_count, const Buckets* tables,
                    u32* cursors, int level, Key* __restrict__ out) {
  __shared__ u32 counts[THREADS];
  __shared__ u16 starts[THREADS];
  __shared__ u32 shifts[THREADS];  // From a place in `staged` to one in `out`.
  auto& [table, staged, staged_buckets] = *dynamic_shared<ScatterMemory>();
  if (blockIdx.x >= *chunk_count) return;
  const Chunk chunk = chunks[blockIdx.x];
  Key keys[TILE_ITEMS];
  source += chunk.start;
  load_keys(source, chunk.count, keys);
  table.load(tables[chunk.segment]);
  counts[threadIdx.x] = 0;
  __syncthreads();
  for (int left = chunk.count; left > 0; left -= TILE) {
    u32 places[TILE_ITEMS];  // The bucket, then the rank within it in the upper half.
    classify_tile(table, left, level, keys, places);
#pragma unroll
    for (int i = 0; i < TILE_ITEMS; ++i) places[i] += atomicAdd(counts + places[i], 1u) << 16;
    __syncthreads();

    const u32 count = threadIdx.x == PADDING_BUCKET ? 0 : counts[threadIdx.x];
    const u32 cursor = count ? atomicAdd(cursors + chunk.segment * THREADS + threadIdx.x, count) : 0;
    u32 total;
    const u32 start = block_exclusive_sum<THREADS>(count, total);
    counts[threadIdx.x] = 0;
    starts[threadIdx.x] = start;
    __syncthreads();

#pragma unroll
    for (int i = 0; i < TILE_ITEMS; ++i) {
      const u32 bucket = places[i] & 0xffff, place = starts[bucket] + (places[i] >> 16);
      staged[place] = keys[i];
      staged_buckets[place] = bucket;
    }
    shifts[threadIdx.x] = cursor - start;
    load_keys(source += TILE, left - TILE, keys);
    __syncthreads();

#pragma unroll
    for (int i = 0; i < TILE_ITEMS; ++i) {
      const u32 place = i * THREADS + threadIdx.x;
      const u32 target = shifts[staged_buckets[place]] + place;
      const Key key = staged[place];
      if (i * THREADS < int(left - threadIdx.x)) out[target] = key;
    }
  }
}
