// Chooses a segment's buckets from a sorted sample, with a table that finds a key's bucket in one look-up.
#pragma once
#include "merge.cuh"

constexpr u32 HALF = CELLS / 2;
constexpr u32 SAMPLE = THREADS * SAMPLE_ITEMS;
constexpr u32 OVERSAMPLING = 16;
constexpr u32 SEARCH_STEP = 0x1000;

// Cuts the keys into CELLS ranges, equal on each side of the widest gap between splitters.
// Floats of both signs leave such a gap around zero, which would swallow nearly every cell.
struct alignas(16) Grid {
  u64 first, pivot;
  u32 lower_shift, upper_shift;
  u64 splitter_count;

  static __device__ u32 shift_for(Key range) {
    const u32 shift = max(bit_width(range) - bit_width(HALF - 1), 0);
    return shift + ((range >> shift) > HALF - 2);
  }

  __device__ u32 cell_of(Key key) const {
    const bool upper = key >= Key(pivot);
    const Key steps = (key - Key(upper ? pivot : first)) >> (upper ? upper_shift : lower_shift);
    return key < Key(first) ? 0 : (upper ? HALF : 1) + u32(min(steps, Key(HALF - 2)));
  }

  __device__ Key cell_start(Key key) const {
    const bool upper = key >= Key(pivot);
    const u32 shift = upper ? upper_shift : lower_shift;
    const Key origin = upper ? pivot : first;
    return origin + ((key - origin) >> shift << shift);
  }
};

struct alignas(16) Buckets {
  Grid grid;
  // The bucket of each cell's first key, plus SEARCH_STEP for each halving of the buckets that start inside it.
  u16 cells[CELLS];
  // Bucket b + 1 starts at splitters[b].
  Key splitters[THREADS];

  __device__ void load(const Buckets& other) {
    for (u32 i = threadIdx.x; i < sizeof(Buckets) / sizeof(uint4); i += THREADS)
      ((uint4*)this)[i] = ((const uint4*)&other)[i];
  }

  __device__ __forceinline__ void classify(const Key (&keys)[TILE_ITEMS], u32 (&buckets)[TILE_ITEMS]) const {
    const Grid own_grid = grid;
    u32 highest = 0;
#pragma unroll
    for (int i = 0; i < TILE_ITEMS; ++i) highest = max(highest, buckets[i] = cells[own_grid.cell_of(keys[i])]);
    if (highest < SEARCH_STEP) return;
    // All of a thread's keys search in step, so that their loads overlap. Extra steps change nothing.
    const u32 last = grid.splitter_count;
#pragma unroll
    for (int i = 0; i < TILE_ITEMS; ++i) buckets[i] %= SEARCH_STEP;
#pragma unroll 1
    for (u32 step = 1 << (highest / SEARCH_STEP - 1); step; step /= 2) {
#pragma unroll
      for (int i = 0; i < TILE_ITEMS; ++i) {
        const u32 probe = min(buckets[i] + step, last);
        if (splitters[probe - 1] <= keys[i]) buckets[i] = probe;
      }
    }
  }
};

// The last thread's bucket is kept for the padding of a partial tile.
__device__ __forceinline__ u32 bucket_count(u32 keys, u32 bucket_size) {
  return min(max((keys - 1) / bucket_size + 1, 4u), u32(THREADS - 1));
}

// One key from each of `samples` equal strata, so that neither order nor a period biases the sample.
__device__ __forceinline__ void draw_sample(const Key* source, const Segment& segment, u32 samples, bool is_input,
                                            Key* sample) {
  const u32 stratum = segment.count / samples, fraction = (u64(segment.count % samples) << 32) / samples;
  Key drawn[SAMPLE_ITEMS];
#pragma unroll
  for (int item = 0; item < SAMPLE_ITEMS; ++item) {
    const u32 i = min(item * THREADS + threadIdx.x, samples - 1);
    u32 random = (segment.start + i) * 0x9e3779b1u;
    random = (random ^ random >> 15) * 0x85ebca6bu;
    drawn[item] = source[segment.start + i * stratum + __umulhi(i, fraction) + __umulhi(random, stratum)];
  }
#pragma unroll
  for (int item = 0; item < SAMPLE_ITEMS; ++item)
    sample[item * THREADS + threadIdx.x] = is_input ? key_of(drawn[item]) : drawn[item];
}

// Splitter j is sample[(j + 1) * step]. Holds two barriers.
__device__ __forceinline__ Grid fit_grid(const Key* sample, u32 step, u32 splitters) {
  __shared__ u32 widest;
  const u32 j = threadIdx.x;
  if (j == 0) widest = 0;
  __syncthreads();
  if (j > 0 && j < splitters) atomicMax(&widest, bit_width(sample[(j + 1) * step] - sample[j * step]) * THREADS + j);
  __syncthreads();
  const u32 above = widest % THREADS;
  const Key first = sample[step], pivot = sample[(above + 1) * step];
  return {first, pivot, Grid::shift_for(sample[above * step] - first),
          Grid::shift_for(sample[splitters * step] - pivot), splitters};
}

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    choose_splitters(const Segment* segments, const u32* segment_count, u32 bucket_size, Buckets* tables, u32* counts,
                     const Key* source, int level, u32* leaf_count, u32* next_counts) {
  __shared__ u16 first_whole_cell[THREADS];
  __shared__ u16 own_cell[THREADS];
  __shared__ u8 halvings[THREADS];
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    next_counts[0] = next_counts[1] = 0;
    if (level == 0) *leaf_count = 0;
  }
  if (blockIdx.x >= *segment_count) return;
  const Segment segment = segments[blockIdx.x];
  Buckets& table = tables[blockIdx.x];
  const u32 buckets = bucket_count(segment.count, bucket_size), splitters = buckets - 1;
  const u32 step = min(SAMPLE / buckets, OVERSAMPLING), j = threadIdx.x;
  Key* sample = dynamic_shared<Key>();
  draw_sample(source, segment, buckets * step, level == 0, sample);
  merge_sort_shared<SAMPLE_ITEMS>(buckets * step);
  const Grid grid = fit_grid(sample, step, splitters);

  Key splitter = LAST_KEY;
  if (j < splitters) {
    const u32 at = (j + 1) * step;
    splitter = sample[at];
    if (j > 0 && sample[at - step] == splitter) {
      // A key drawn as two splitters gets a bucket of its own, which needs no sorting.
      splitter += splitter != LAST_KEY;
    } else if (j + 1 == splitters || sample[at + step] != splitter) {
      // On a cell's edge, a splitter costs no comparison. Move it there if that shifts few keys.
      if (const Key edge = grid.cell_start(splitter); edge > sample[at - step / 2]) splitter = edge;
    }
    first_whole_cell[j] = splitter ? grid.cell_of(splitter - 1) + 1 : 0;
    own_cell[j] = grid.cell_of(splitter);
  }
  table.splitters[j] = splitter;
  counts[blockIdx.x * THREADS + j] = 0;
  if (j == 0) table.grid = grid;
  __syncthreads();

  // Only the last cell of a bucket can hold the start of others.
  const bool splits = j < splitters && own_cell[j] < first_whole_cell[j];
  halvings[j] = splits ? bit_width(count_up_to(own_cell + j, splitters - j, own_cell[j])) : 0;
  __syncthreads();
  for (u32 bucket = warp_id(); bucket < buckets; bucket += THREADS / WARP_SIZE) {
    const u32 begin = bucket ? first_whole_cell[bucket - 1] : 0;
    const u32 end = bucket < splitters ? first_whole_cell[bucket] : CELLS;
    for (u32 cell = begin + lane_id(); cell < end; cell += WARP_SIZE)
      table.cells[cell] = bucket + (cell + 1 == end ? halvings[bucket] * SEARCH_STEP : 0);
  }
}
