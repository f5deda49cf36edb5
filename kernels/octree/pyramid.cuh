// Nodes from counts of codes: an octant with two or more is a node, and one with exactly one is a leaf.
#pragma once
#include "cells.cuh"

// `inner_child(octant, nth)` numbers the octants that are nodes.
template <typename InnerChild>
__device__ __forceinline__ Node node_from_counts(const u32 (&counts)[8], u32 first_code, InnerChild inner_child) {
  Node node;
  u32 nth = 0;
#pragma unroll
  for (int octant = 0; octant < 8; ++octant) {
    const bool is_inner = counts[octant] > 1;
    node.link(octant, is_inner, counts[octant] == 1, is_inner ? inner_child(octant, nth) : first_code);
    nth += is_inner;
    first_code += counts[octant];
  }
  return node;
}

// The cells of LEVELS levels in level order, above 8^LEVELS bottom cells. It lives in shared memory.
// `codes_before(i)` counts the codes before bottom cell i.
template <int LEVELS>
struct Pyramid {
  static constexpr u32 CELLS = ((1 << 3 * LEVELS) - 1) / 7;
  u16 ranks[CELLS];

  struct Place {
    u32 depth, first, span;
  };

  __device__ static Place place_of(u32 cell) {
    const u32 depth = (31 - __clz(7 * cell + 1)) / 3, span = 1 << 3 * (LEVELS - depth);
    return {depth, (cell - (0x09249249u & ((1 << 3 * depth) - 1))) * span, span};
  }

  template <typename CodesBefore>
  __device__ static bool is_node(u32 cell, CodesBefore codes_before) {
    if (cell >= CELLS) return false;
    const Place place = place_of(cell);
    return codes_before(place.first + place.span) - codes_before(place.first) > 1;
  }

  // One warp numbers the nodes, and learns how many there are.
  template <typename CodesBefore>
  __device__ __forceinline__ u32 rank_by_warp(CodesBefore codes_before) {
    u32 count = 0;
#pragma unroll
    for (u32 round = 0; round < CELLS; round += WARP_SIZE) {
      const u32 cell = round + lane_id(), nodes = __ballot_sync(ALL_LANES, is_node(cell, codes_before));
      if (cell < CELLS) ranks[cell] = count + __popc(nodes & lanes_below());
      count += __popc(nodes);
    }
    return count;
  }

  // The same by a block with a thread for each cell.
  template <int BLOCK_SIZE, typename CodesBefore>
  __device__ __forceinline__ u32 rank_by_block(CodesBefore codes_before) {
    u32 count;
    const u32 rank = block_exclusive_sum<BLOCK_SIZE>(u32(is_node(threadIdx.x, codes_before)), count);
    if (threadIdx.x < CELLS) ranks[threadIdx.x] = rank;
    __syncthreads();
    return count;
  }

  // `bottom_node(i)` numbers the node of bottom cell i.
  template <typename CodesBefore, typename BottomNode>
  __device__ __forceinline__ void store(u32 cell, const Octree& tree, int top_level, u32 corner, u32 first_code,
                                        u32 first_node, CodesBefore codes_before, BottomNode bottom_node) const {
    if (!is_node(cell, codes_before)) return;
    const Place place = place_of(cell);
    const u32 step = place.span / 8;
    u32 counts[8];
#pragma unroll
    for (int octant = 0; octant < 8; ++octant)
      counts[octant] = codes_before(place.first + (octant + 1) * step) - codes_before(place.first + octant * step);
    const Node node = node_from_counts(counts, first_code + codes_before(place.first), [&](int octant, u32) {
      return step == 1 ? bottom_node(place.first + octant) : first_node + ranks[8 * cell + 1 + octant];
    });
    tree.store(first_node + ranks[cell], top_level + place.depth,
               corner + (place.first << 3 * (DEPTH - top_level - LEVELS)), node);
  }
};
