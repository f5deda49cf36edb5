// Codes and nodes of a well-filled bucket, read off its bitmap.
// A byte of the bitmap is a cell of level 9, a 64-bit word one of level 8, and each thread owns one of level 7.
#pragma once
#include "../common/look_back.cuh"
#include "buckets.cuh"
#include "pyramid.cuh"

constexpr int WINDOW = 4096;  // Nodes listed at a time.
constexpr int CROWDED = 128;  // Codes in a warp's cells.
constexpr int DENSE = 12;     // Codes in a word.
constexpr u32 EACH_BYTE = 0x01010101u;

// How many codes, and nodes of the three lowest levels, lie in part of a bucket. One sum adds all four.
struct Tally {
  u64 packed;

  __device__ static Tally of(u32 codes, u32 level9, u32 level8, u32 level7) {
    return {codes | level8 << 19 | u64(level9 | level7 << 16) << 32};
  }
  __device__ u32 codes() const { return u32(packed) & 0x7ffff; }
  __device__ u32 level8() const { return u32(packed) >> 19; }
  __device__ u32 level9() const { return u32(packed >> 32) & 0xffff; }
  __device__ u32 level7() const { return packed >> 48; }
  __device__ u32 nodes() const { return level7() + level8() + level9(); }
};

__device__ __forceinline__ u64 bytes_below(u64 bytes, u32 count) { return bytes & ((1ull << 8 * count) - 1); }

__device__ __forceinline__ u32 sum_of_bytes(u64 bytes) {
  return __dp4a(u32(bytes), EACH_BYTE, __dp4a(u32(bytes >> 32), EACH_BYTE, 0u));
}

// A bit for each byte that reaches `least`. No byte is above 128.
__device__ __forceinline__ u32 bytes_reaching(u64 bytes, u32 least) {
  const auto top_bits = [&](u32 half) { return (half + (128 - least) * EACH_BYTE) & 128 * EACH_BYTE; };
  return (top_bits(bytes) >> 7 | top_bits(bytes >> 32) >> 3) * 0x01020408u >> 24;
}

__device__ __forceinline__ u64 bits_per_byte(u64 word) {
  const auto count = [](u32 bits) {
    bits -= bits >> 1 & 0x55555555u;
    bits = (bits & 0x33333333u) + (bits >> 2 & 0x33333333u);
    return (bits + (bits >> 4)) & 0x0f0f0f0fu;
  };
  return count(word) | u64(count(word >> 32)) << 32;
}

struct Bucket {
  u64 words[8 * THREADS];
  u64 word_counts[THREADS];   // A byte for each word.
  u64 level9_nodes[THREADS];  // A bit for each byte.
  Tally before_owner[THREADS + 1];
  u16 node_cells[WINDOW];
  u32 crowded_warps;

  __device__ u32 codes_before(u32 word) const {
    return before_owner[word / 8].codes() + sum_of_bytes(bytes_below(word_counts[word / 8], word % 8));
  }
};

__device__ __forceinline__ void merge_parts(uint4* bitmap, const uint4* __restrict__ parts, u32 count) {
  uint4 merged[BITMAP_QUADS / THREADS] = {};
#pragma unroll 1
  for (u32 part = 0; part < count; ++part) {
#pragma unroll
    for (int i = 0; i < BITMAP_QUADS / THREADS; ++i) {
      const uint4 quad = parts[part * BITMAP_QUADS + i * THREADS + threadIdx.x];
      merged[i] = make_uint4(merged[i].x | quad.x, merged[i].y | quad.y, merged[i].z | quad.z, merged[i].w | quad.w);
    }
  }
#pragma unroll
  for (int i = 0; i < BITMAP_QUADS / THREADS; ++i) bitmap[i * THREADS + threadIdx.x] = merged[i];
  __syncthreads();
}

__device__ __forceinline__ Tally count_own_cell(Bucket& shared) {
  u64 counts = 0, level9 = 0;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const u32 pair = i ^ (threadIdx.x / 2 % 4);  // An order without bank conflicts.
    const uint4 quad = ((uint4*)shared.words)[4 * threadIdx.x + pair];
    counts |= u64(__popc(quad.x) + __popc(quad.y) + 256 * (__popc(quad.z) + __popc(quad.w))) << 16 * pair;
  }
  const u32 codes = sum_of_bytes(counts), level8 = bytes_reaching(counts, 2);
#pragma unroll 1
  for (u32 rest = level8; rest; rest &= rest - 1) {
    const int word = __ffs(rest) - 1;
    level9 |= u64(bytes_reaching(bits_per_byte(shared.words[8 * threadIdx.x + word]), 2)) << 8 * word;
  }
  shared.word_counts[threadIdx.x] = counts;
  shared.level9_nodes[threadIdx.x] = level9;
  return Tally::of(codes, __popcll(level9), __popc(level8), codes > 1);
}

__device__ __forceinline__ u32 take_lowest_bit(u64& word) {
  const u32 bit = __ffsll(word) - 1;
  word &= word - 1;
  return bit;
}

__device__ __forceinline__ void store_codes_of_own_cell(const Bucket& shared, u32 corner, u32* __restrict__ codes) {
  u32 filled = bytes_reaching(shared.word_counts[threadIdx.x], 1), index = 0;
  u64 word = 0;
#pragma unroll 1
  for (u32 place = shared.before_owner[threadIdx.x].codes(); filled || word; ++place) {
    if (!word) {
      index = 8 * threadIdx.x + __ffs(filled) - 1;
      filled &= filled - 1;
      word = shared.words[index];
    }
    codes[place] = corner + 64 * index + take_lowest_bit(word);
  }
}

// A lane takes each of 32 words, but the whole warp takes a dense one.
__device__ __forceinline__ void store_codes_of_words(const Bucket& shared, u32 first, u32 corner,
                                                     u32* __restrict__ codes) {
  const u32 index = first + lane_id(), start = shared.codes_before(index);
  const bool is_dense = ((const u8*)shared.word_counts)[index] > DENSE;
  u32 place = start;
#pragma unroll 1
  for (u64 word = is_dense ? 0 : shared.words[index]; word; ++place)
    codes[place] = corner + 64 * index + take_lowest_bit(word);
#pragma unroll 1
  for (u32 dense = __ballot_sync(ALL_LANES, is_dense); dense; dense &= dense - 1) {
    const u32 lane = __ffs(dense) - 1, code = corner + 64 * (first + lane) + lane_id();
    const u64 word = shared.words[first + lane];
    const u32 low = word, high = word >> 32;
    place = __shfl_sync(ALL_LANES, start, lane);
    if (low >> lane_id() & 1) codes[place + __popc(low & lanes_below())] = code;
    if (high >> lane_id() & 1) codes[place + __popc(low) + __popc(high & lanes_below())] = code + 32;
  }
}

// A warp with few codes stores its own. The words of the others are dealt out to all warps.
__device__ __forceinline__ void store_codes(const Bucket& shared, u32 corner, u32* __restrict__ codes) {
  const u32 crowded_warps = shared.crowded_warps;
  if (!(crowded_warps >> warp_id() & 1)) store_codes_of_own_cell(shared, corner, codes);
  if (!crowded_warps) return;
#pragma unroll 1
  for (u32 first = warp_id() * WARP_SIZE; first < 8 * THREADS; first += THREADS)
    if (crowded_warps >> first / (8 * WARP_SIZE) & 1) store_codes_of_words(shared, first, corner, codes);
}

// The nodes of levels 7, 8 and 9 are numbered in that order. Owners list the cells of those in a window.
__device__ __forceinline__ void list_low_nodes(Bucket& shared, u32 window) {
  const auto list = [&](u32 mask, u32 first_cell, u32 rank) {
#pragma unroll 1
    for (; mask; mask &= mask - 1, ++rank)
      if (rank - window < WINDOW) shared.node_cells[rank - window] = first_cell + __ffs(mask) - 1;
  };
  const Tally total = shared.before_owner[THREADS], before = shared.before_owner[threadIdx.x];
  const u64 counts = shared.word_counts[threadIdx.x], level9 = shared.level9_nodes[threadIdx.x];
  if (!window && sum_of_bytes(counts) > 1) shared.node_cells[before.level7()] = threadIdx.x;
  if (window < total.level7() + total.level8())
    list(bytes_reaching(counts, 2), 8 * threadIdx.x, total.level7() + before.level8());
  const u32 rank9 = total.level7() + total.level8() + before.level9();
  if (level9 && rank9 < window + WINDOW && rank9 + 64 > window) {
    list(level9, 64 * threadIdx.x, rank9);
    list(level9 >> 32, 64 * threadIdx.x + 32, rank9 + __popc(u32(level9)));
  }
}

__device__ __forceinline__ void store_low_node(const Bucket& shared, u32 rank, u32 cell, const Octree& tree, u32 corner,
                                               Totals start) {
  const Tally total = shared.before_owner[THREADS];
  const u32 first8 = total.level7(), first9 = first8 + total.level8();
  u64 count_bytes;
  u32 level, first_code, first_child = 0;
  if (rank < first8) {
    level = 7;
    count_bytes = shared.word_counts[cell];
    first_code = shared.before_owner[cell].codes();
    first_child = first8 + shared.before_owner[cell].level8();
  } else if (rank < first9) {
    level = 8;
    count_bytes = bits_per_byte(shared.words[cell]);
    first_code = shared.codes_before(cell);
    first_child = first9 + shared.before_owner[cell / 8].level9() +
                  __popcll(bytes_below(shared.level9_nodes[cell / 8], cell % 8));
  } else {
    level = 9;
    const auto bit_per_byte = [](u32 nibble) { return nibble * 0x00204081u & EACH_BYTE; };
    const u32 bits = ((const u8*)shared.words)[cell];
    count_bytes = bit_per_byte(bits % 16) | u64(bit_per_byte(bits / 16)) << 32;
    first_code = shared.codes_before(cell / 8) + __popcll(bytes_below(shared.words[cell / 8], cell % 8));
  }
  u32 counts[8];
#pragma unroll
  for (int octant = 0; octant < 8; ++octant) counts[octant] = u8(count_bytes >> 8 * octant);
  const Node node = node_from_counts(counts, start.codes() + first_code,
                                     [&](int, u32 nth) { return start.nodes() + first_child + nth; });
  tree.store(start.nodes() + rank, level, corner + (cell << 3 * (DEPTH - level)), node);
}

__device__ __forceinline__ void build_from_bitmap(Bucket& shared, const Task& task, const Tiles& tiles,
                                                  const uint4* part_bitmaps, const Output& output) {
  __shared__ Pyramid<3> upper;
  __shared__ Totals start, low_start;
  if (task.parts) merge_parts((uint4*)shared.words, part_bitmaps + task.first_part * BITMAP_QUADS, task.parts);
  else tiles.fill_bitmap((uint4*)shared.words, task.bucket, task.size, 0, 1);

  Tally total;
  shared.before_owner[threadIdx.x] = {block_exclusive_sum<THREADS>(count_own_cell(shared).packed, total.packed)};
  if (threadIdx.x == 0) shared.before_owner[THREADS] = total, shared.crowded_warps = 0;
  __syncthreads();

  const auto codes_before = [&](u32 owner) { return shared.before_owner[owner].codes(); };
  if (lane_id() == 0 && codes_before(threadIdx.x + WARP_SIZE) - codes_before(threadIdx.x) > CROWDED)
    atomicOr(&shared.crowded_warps, 1u << warp_id());
  if (warp_id() == 0) {
    const u32 upper_nodes = upper.rank_by_warp(codes_before);
    const Totals own = Totals::of(total.codes(), upper_nodes + total.nodes());
    const Totals found{warp_look_back(output.status, blockIdx.x, own.packed)};
    if (lane_id() == 0) {
      start = found, low_start = Totals::of(found.codes(), found.nodes() + upper_nodes);
      output.totals[task.bucket] = own;
    }
  }
  const Octree& tree = output.tree;
  const u32 corner = task.bucket << BUCKET_BITS;
  for (u32 window = 0;; window += WINDOW) {
    list_low_nodes(shared, window);
    __syncthreads();
    for (u32 rank = window + threadIdx.x; rank < min(total.nodes(), window + WINDOW); rank += THREADS)
      store_low_node(shared, rank, shared.node_cells[rank - window], tree, corner, low_start);
    if (window + WINDOW >= total.nodes()) break;
    __syncthreads();
  }
  // The last warps have the fewest low nodes.
  upper.store(threadIdx.x - (THREADS - 3 * WARP_SIZE), tree, BUCKET_LEVEL, corner, start.codes(), start.nodes(),
              codes_before, [&](u32 owner) { return low_start.nodes() + shared.before_owner[owner].level7(); });
  store_codes(shared, corner, output.codes + start.codes());
}
