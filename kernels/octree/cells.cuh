// Morton codes, and the layout of the finished tree (see tree.py).
#pragma once
#include "../common/scan.cuh"

constexpr int DEPTH = 10;
constexpr int CODE_BITS = 3 * DEPTH;
constexpr int NONE = -1;

__device__ __forceinline__ u32 spread_bits(float coordinate) {
  u32 bits = min(u32(coordinate), (1u << DEPTH) - 1);
  bits = (bits * 0x00010001u) & 0xff0000ffu;
  bits = (bits * 0x00000101u) & 0x0f00f00fu;
  bits = (bits * 0x00000011u) & 0xc30c30c3u;
  return (bits * 0x00000005u) & 0x49249249u;
}

__device__ __forceinline__ float gather_bits(u32 code) {
  u32 bits = code & 0x09249249u;
  bits = (bits | bits >> 2) & 0x030c30c3u;
  bits = (bits | bits >> 4) & 0x0300f00fu;
  bits = (bits | bits >> 8) & 0x030000ffu;
  return float((bits | bits >> 16) & 0x3ffu);
}

__device__ __forceinline__ u32 morton_code(float4 point) {
  return spread_bits(point.x) + 2 * spread_bits(point.y) + 4 * spread_bits(point.z);
}

struct Node {
  int children[8];
  u32 inner_mask = 0, leaf_mask = 0;

  __device__ __forceinline__ void link(int octant, bool is_inner, bool is_leaf, int child) {
    children[octant] = is_inner || is_leaf ? child : NONE;
    inner_mask |= u32(is_inner) << octant;
    leaf_mask |= u32(is_leaf) << octant;
  }
};

struct Octree {
  int4* children;
  float4* cells;
  u16* masks;

  // `code` is any code in the node's cell.
  __device__ __forceinline__ void store(u32 index, int level, u32 code, const Node& node) const {
    const u32 corner = code & (~0u << 3 * (DEPTH - level));
    const int* child = node.children;
    children[2 * index] = make_int4(child[0], child[1], child[2], child[3]);
    children[2 * index + 1] = make_int4(child[4], child[5], child[6], child[7]);
    cells[index] = make_float4(gather_bits(corner), gather_bits(corner >> 1), gather_bits(corner >> 2),
                               float(1 << (DEPTH - level)));
    masks[index] = node.inner_mask | node.leaf_mask << 8;
  }
};
