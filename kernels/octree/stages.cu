// The stages of Karras's octree construction (2012), but for the sort and the scan, as grid-stride kernels.
// The number of distinct codes stays on the device, so a chain of stages never waits for the host.
// targets: sm_70 sm_75 sm_87 sm_90a
// build: UNIQUE_THREADS=256 UNIQUE_ITEMS=16
#include "../common/look_back.cuh"
#include "cells.cuh"

#define FOR_EACH_INDEX(i, count) \
  for (int i = blockIdx.x * blockDim.x + threadIdx.x, end = (count); i < end; i += gridDim.x * blockDim.x)

constexpr u32 LEFT_IS_LEAF = 1, RIGHT_IS_LEAF = 2;

extern "C" __global__ void morton(const float4* __restrict__ points, u32* __restrict__ codes, int n) {
  FOR_EACH_INDEX(i, n) codes[i] = morton_code(points[i]);
}

// `state` is the ticket, then a status word per tile.
extern "C" __global__ void __launch_bounds__(UNIQUE_THREADS)
    unique(const u32* __restrict__ sorted, u32* __restrict__ codes, int* count, u32 n, u32* state) {
  constexpr int TILE = UNIQUE_THREADS * UNIQUE_ITEMS;
  const u32 tiles = (n + TILE - 1) / TILE;
  for (u32 tile; (tile = take_tile(state)) < tiles;) {
    const u32 first = tile * TILE + warp_id() * WARP_SIZE * UNIQUE_ITEMS + lane_id();
    u32 held[UNIQUE_ITEMS], fresh = 0;
#pragma unroll
    for (int i = 0; i < UNIQUE_ITEMS; ++i) {
      const u32 at = min(first + i * WARP_SIZE, n - 1);
      held[i] = sorted[at];
      const u32 previous = sorted[max(at, 1u) - 1];
      fresh |= u32(at == first + i * WARP_SIZE && (at == 0 || previous != held[i])) << i;
    }
    u32 total;
    u32 place = __shfl_sync(ALL_LANES, block_exclusive_sum<UNIQUE_THREADS>(u32(__popc(fresh)), total), 0);
    const u32 before = block_look_back(state + 1, tile, total);
#pragma unroll
    for (int i = 0; i < UNIQUE_ITEMS; ++i) {
      const u32 keepers = __ballot_sync(ALL_LANES, fresh >> i & 1);
      if (fresh >> i & 1) codes[before + place + __popc(keepers & lanes_below())] = held[i];
      place += __popc(keepers);
    }
    if (tile == tiles - 1 && threadIdx.x == 0) *count = before + total;
  }
}

extern "C" __global__ void radix_tree(const u32* __restrict__ codes, const int* __restrict__ count,
                                      u8* __restrict__ prefixes, int* __restrict__ splits,
                                      u8* __restrict__ leaf_flags, int* __restrict__ parents) {
  const u32 code_count = *count;
  FOR_EACH_INDEX(i, code_count - 1) {
    const u32 code = codes[i];
    const auto shared_bits = [&](int other) {
      return u32(other) < code_count ? __clz(code ^ codes[other]) - (32 - CODE_BITS) : -1;
    };
    const int with_previous = shared_bits(i - 1), with_next = shared_bits(i + 1);
    const int direction = with_next > with_previous ? 1 : -1;
    const int outside = min(with_previous, with_next);
    int reach = 2;
    while (shared_bits(i + reach * direction) > outside) reach *= 2;
    int length = reach / 2;
    for (int step = reach / 4; step; step /= 2)
      if (shared_bits(i + (length + step) * direction) > outside) length += step;
    const int other_end = i + length * direction, prefix = shared_bits(other_end);
    int near_half = 0;
    for (int step = reach / 2; step; step /= 2)
      if (near_half + step < length && shared_bits(i + (near_half + step) * direction) > prefix) near_half += step;

    const int split = i + near_half * direction + min(direction, 0);
    const bool left_is_leaf = split == min(i, other_end), right_is_leaf = split + 1 == max(i, other_end);
    prefixes[i] = prefix;
    splits[i] = split;
    leaf_flags[i] = left_is_leaf * LEFT_IS_LEAF | right_is_leaf * RIGHT_IS_LEAF;
    if (!left_is_leaf) parents[split] = i;
    if (!right_is_leaf) parents[split + 1] = i;
    if (i == 0) parents[0] = NONE;
  }
}

extern "C" __global__ void edge_count(const int* __restrict__ count, const u8* __restrict__ prefixes,
                                      const int* __restrict__ parents, int* __restrict__ edge_counts) {
  FOR_EACH_INDEX(i, *count - 1) edge_counts[i] = prefixes[i] / 3 - (i ? prefixes[parents[i]] / 3 : -1);
}

// Each edge writes its chain of nodes. The last one finds its children at most three radix nodes further
// down, so every node has one writer, and nothing needs clearing or atomics.
extern "C" __global__ void octree(const u32* __restrict__ codes, const int* __restrict__ count,
                                  const u8* __restrict__ prefixes, const int* __restrict__ splits,
                                  const u8* __restrict__ leaf_flags, const int* __restrict__ edge_counts,
                                  const int* __restrict__ offsets, int4* __restrict__ children,
                                  float4* __restrict__ cells, u16* __restrict__ masks, int* node_count, int* root) {
  const Octree tree{children, cells, masks};
  const int edges = *count - 1;
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    *node_count = edges ? offsets[edges - 1] + edge_counts[edges - 1] : 0;
    *root = edges ? 0 : NONE;
  }
  FOR_EACH_INDEX(i, edges) {
    const int chain = edge_counts[i];
    if (!chain) continue;
    const int level = prefixes[i] / 3, last = offsets[i] + chain - 1;
    const u32 code = codes[i];
    for (int up = 1; up < chain; ++up) {
      Node node;
      const int taken = code >> 3 * (DEPTH - 1 - level + up) & 7;
#pragma unroll
      for (int octant = 0; octant < 8; ++octant) node.link(octant, octant == taken, false, last - up + 1);
      tree.store(last - up, level - up, code, node);
    }

    // What lies in each half, then quarter, then octant: a radix node or a code, by its index.
    int found[8] = {i};
    bool is_leaf[8] = {};
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      const int bit = 3 * level + axis;
#pragma unroll
      for (int part = 0; part < 1 << axis; ++part) {
        const int low = part * (8 >> axis), high = low + (4 >> axis), index = found[low];
        found[high] = NONE;
        if (index == NONE) continue;
        if (!is_leaf[low] && prefixes[index] == bit) {
          found[low] = splits[index];
          found[high] = found[low] + 1;
          is_leaf[low] = leaf_flags[index] & LEFT_IS_LEAF;
          is_leaf[high] = leaf_flags[index] & RIGHT_IS_LEAF;
        } else if (codes[index] >> (CODE_BITS - 1 - bit) & 1) {
          found[high] = index;
          is_leaf[high] = is_leaf[low];
          found[low] = NONE;
          is_leaf[low] = false;
        }
      }
    }
    Node node;
#pragma unroll
    for (int octant = 0; octant < 8; ++octant) {
      const bool is_inner = found[octant] != NONE && !is_leaf[octant];
      node.link(octant, is_inner, is_leaf[octant], is_inner ? offsets[found[octant]] : found[octant]);
    }
    tree.store(last, level, code, node);
  }
}
