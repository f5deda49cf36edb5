// Codes and nodes of a sparse group of buckets, whose bitmaps would be nearly empty: sorted in shared memory.
//
// The nodes whose first code is i have the levels that it shares with code i + 1 but not with code i - 1.
// They are numbered by first code, then by level.
#pragma once
#include "../common/look_back.cuh"
#include "../common/rank.cuh"
#include "../common/search.cuh"
#include "buckets.cuh"

constexpr int GROUP_BITS = BUCKET_BITS + 3, GROUP_LEVEL = BUCKET_LEVEL - 1;
constexpr u32 OUTSIDE = 1 << GROUP_BITS;  // Shares no level with a code of the group.
constexpr int DIGIT_BITS = GROUP_BITS / 3, DIGITS = 1 << DIGIT_BITS;
constexpr int THREADS_PER_DIGIT = THREADS / DIGITS;

static_assert(SORTED_ITEMS % 2, "see stretch_length");

// Codes are held without the group's own bits.
struct Group {
  u32 codes[MOST_SORTED + 2];
  u32 counters[WARPS][DIGITS + 2];  // The padding spreads a digit's counters over the banks.
  u16 first_nodes[MOST_SORTED + 1];
  u32 cell_starts[DEPTH - BUCKET_LEVEL - 1][MOST_SORTED / WARP_SIZE + 1];  // For each level, a bit for each code.
  u32 gathered;

  __device__ static int shared_level(u32 code, u32 other) {
    return max((__clz(code ^ other) - (32 - CODE_BITS)) / 3, GROUP_LEVEL);
  }
  __device__ int level_above(u32 i) const { return i ? shared_level(codes[i - 1], codes[i]) : GROUP_LEVEL; }
};

// Turns each warp's count of each digit into the place where it puts the first.
__device__ __forceinline__ void scan_counters(Group& shared) {
  constexpr int OWN = WARPS / THREADS_PER_DIGIT;
  const u32 digit = threadIdx.x / THREADS_PER_DIGIT, first = threadIdx.x % THREADS_PER_DIGIT * OWN;
  u32 counts[OWN], own = 0, total;
#pragma unroll
  for (int i = 0; i < OWN; ++i) own += counts[i] = shared.counters[first + i][digit];
  u32 place = block_exclusive_sum<THREADS>(own, total);
#pragma unroll
  for (int i = 0; i < OWN; ++i) shared.counters[first + i][digit] = place, place += counts[i];
}

// A radix sort, whose time is the same however the codes crowd. Ends with a barrier.
__device__ __forceinline__ void sort_codes(Group& shared, u32 size) {
  const u32 items = (size + THREADS - 1) / THREADS, warp_start = warp_id() * WARP_SIZE * items;
  u32* counters = shared.counters[warp_id()];
#pragma unroll 1
  for (int shift = 0; shift < GROUP_BITS; shift += DIGIT_BITS) {
    for (int digit = lane_id(); digit < DIGITS; digit += WARP_SIZE) counters[digit] = 0;
    __syncwarp();
    u32 held[SORTED_ITEMS];  // A code, below its rank in the warp.
#pragma unroll
    for (int i = 0; i < SORTED_ITEMS; ++i) {
      if (i == items) break;
      const u32 at = warp_start + i * WARP_SIZE + lane_id(), code = at < size ? shared.codes[at] : OUTSIDE - 1;
      held[i] = code | warp_rank_digit<DIGIT_BITS>((code >> shift) % DIGITS, counters) << GROUP_BITS;
    }
    __syncthreads();
    scan_counters(shared);
    __syncthreads();
#pragma unroll
    for (int i = 0; i < SORTED_ITEMS; ++i) {
      if (i == items) break;
      shared.codes[counters[(held[i] >> shift) % DIGITS] + held[i] / OUTSIDE] = held[i] % OUTSIDE;
    }
    __syncthreads();
  }
}

// A thread's neighbouring codes. Their number is odd, to spread the threads over the banks.
__device__ __forceinline__ u32 stretch_length(u32 count) { return (count + THREADS - 1) / THREADS | 1; }

// Returns how many codes are left, after which come two that are OUTSIDE. Ends with a barrier.
__device__ __forceinline__ u32 drop_repeats(Group& shared, u32 size) {
  const u32 length = stretch_length(size), first = threadIdx.x * length, end = min(first + length, size);
  u32 held[SORTED_ITEMS], fresh = 0, count;
  u32 previous = first && first < size ? shared.codes[first - 1] : OUTSIDE;
#pragma unroll
  for (int i = 0; i < SORTED_ITEMS; ++i) {
    if (first + i >= end) break;
    held[i] = shared.codes[first + i];
    fresh |= u32(held[i] != previous) << i;
    previous = held[i];
  }
  u32 place = block_exclusive_sum<THREADS>(u32(__popc(fresh)), count);
#pragma unroll
  for (int i = 0; i < SORTED_ITEMS; ++i)
    if (fresh >> i & 1) shared.codes[place++] = held[i];
  if (threadIdx.x < 2) shared.codes[count + threadIdx.x] = OUTSIDE;
  __syncthreads();
  return count;
}

// Fills `first_nodes` and returns the number of nodes.
__device__ __forceinline__ u32 number_nodes(Group& shared, u32 count) {
  const u32 length = stretch_length(count), first = min(threadIdx.x * length, count), end = min(first + length, count);
  u32 own = 0, total;
  int above = shared.level_above(first);
  for (u32 i = first; i < end; ++i) {
    const int level = shared.level_above(i + 1);
    shared.first_nodes[i] = own;
    own += max(level - above, 0);
    above = level;
  }
  const u32 before = block_exclusive_sum<THREADS>(own, total);
  for (u32 i = first; i < end; ++i) shared.first_nodes[i] += before;
  if (threadIdx.x == 0) shared.first_nodes[count] = total;
  return total;
}

__device__ __forceinline__ void mark_cell_starts(Group& shared, u32 count) {
  for (u32 word = warp_id(); word <= count / WARP_SIZE; word += WARPS) {
    const int above = shared.level_above(min(word * WARP_SIZE + lane_id(), count));
#pragma unroll
    for (int level = BUCKET_LEVEL + 1; level < DEPTH; ++level) {
      const u32 starts = __ballot_sync(ALL_LANES, above < level);
      if (lane_id() == 0) shared.cell_starts[level - BUCKET_LEVEL - 1][word] = starts;
    }
  }
}

// Where the cell of `level` that holds code `inside` ends.
__device__ __forceinline__ u32 end_of_cell(const Group& shared, u32 level, u32 inside) {
  const u32* starts = shared.cell_starts[level - BUCKET_LEVEL - 1];
  u32 word = inside / WARP_SIZE, later = starts[word] & ~1u << inside % WARP_SIZE;
  while (!later) later = starts[++word];
  return word * WARP_SIZE + __ffs(later) - 1;
}

__device__ __forceinline__ void store_sorted_node(const Group& shared, u32 count, u32 rank, const Octree& tree,
                                                  u32 corner, Totals start) {
  const u32 first = count_up_to(shared.first_nodes, count, u16(rank)) - 1, code = shared.codes[first];
  const u32 level = shared.level_above(first) + 1 + rank - shared.first_nodes[first];
  const u32 octant_size = 1 << 3 * (DEPTH - 1 - level);
  Node node;
  u32 at = first, last = (code & ~(8 * octant_size - 1)) - 1;
#pragma unroll
  for (int octant = 0; octant < 8; ++octant) {
    last += octant_size;
    const bool is_filled = shared.codes[at] <= last, is_inner = shared.codes[at + 1] <= last;
    const u32 child = is_inner ? start.nodes() + (at == first ? rank + 1 : shared.first_nodes[at]) : start.codes() + at;
    node.link(octant, is_inner, is_filled && !is_inner, child);
    at = is_inner ? end_of_cell(shared, level + 1, at) : at + is_filled;
  }
  tree.store(start.nodes() + rank, level, corner + code, node);
}

__device__ __forceinline__ void build_by_sorting(Group& shared, const Task& task, const Tiles& tiles,
                                                 const Output& output) {
  if (threadIdx.x == 0) shared.gathered = 0;
  __syncthreads();
  tiles.for_each_code<GROUP_BITS>(task.bucket, task.size, 0, 1,
                                  [&](u32 code) { shared.codes[atomicAdd(&shared.gathered, 1u)] = code; });
  __syncthreads();
  sort_codes(shared, task.size);
  const u32 count = drop_repeats(shared, task.size), nodes = number_nodes(shared, count);
  mark_cell_starts(shared, count);
  const Totals start{block_look_back(output.status, blockIdx.x, Totals::of(count, nodes).packed)};

  const u32 corner = task.bucket << BUCKET_BITS;
  for (u32 rank = threadIdx.x; rank < nodes; rank += THREADS)
    store_sorted_node(shared, count, rank, output.tree, corner, start);
  for (u32 i = threadIdx.x; i < count; i += THREADS) output.codes[start.codes() + i] = corner + shared.codes[i];
  if (const u32 bucket = THREADS - 1 - threadIdx.x; bucket < GROUP_BUCKETS) {
    const auto end_of = [&](u32 nth) { return count_up_to(shared.codes, count, ((nth + 1) << BUCKET_BITS) - 1); };
    const u32 first = bucket ? end_of(bucket - 1) : 0, end = end_of(bucket);
    output.totals[task.bucket + bucket] = Totals::of(end - first, shared.first_nodes[end] - shared.first_nodes[first]);
  }
}
