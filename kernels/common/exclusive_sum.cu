// Single-pass exclusive sum of 32-bit counts on any number of blocks.
// targets: sm_70 sm_75 sm_87 sm_90a
// build: THREADS=128 ITEMS=32
#include "look_back.cuh"

constexpr int TILE = THREADS * ITEMS;
constexpr int QUADS = ITEMS / 4;

// `state` is the ticket, then a status word per tile.
extern "C" __global__ void __launch_bounds__(THREADS)
    exclusive_sum(const u32* __restrict__ counts, u32* __restrict__ sums, u32 n, u64* state) {
  for (u32 tile; (tile = take_tile((u32*)state)) < (n + TILE - 1) / TILE;) {
    const u32 first = tile * TILE + warp_id() * WARP_SIZE * ITEMS + 4 * lane_id();
    uint4 quads[QUADS];
#pragma unroll
    for (int i = 0; i < QUADS; ++i) {
      const u32 at = first + 4 * WARP_SIZE * i;
      quads[i] = at + 4 <= n ? *(const uint4*)(counts + at)
                             : make_uint4(at < n ? counts[at] : 0, at + 1 < n ? counts[at + 1] : 0,
                                          at + 2 < n ? counts[at + 2] : 0, 0);
    }
    u32 warp_total = 0;
#pragma unroll
    for (int i = 0; i < QUADS; ++i) {
      const uint4 quad = quads[i];
      const u32 own = quad.x + quad.y + quad.z + quad.w;
      const u32 inclusive = warp_inclusive_sum(own);
      const u32 start = warp_total + inclusive - own;
      quads[i] = make_uint4(start, start + quad.x, start + quad.x + quad.y, start + own - quad.w);
      warp_total += __shfl_sync(ALL_LANES, inclusive, WARP_SIZE - 1);
    }
    u32 total;
    u32 before = block_exclusive_sum<THREADS>(lane_id() == WARP_SIZE - 1 ? warp_total : 0, total);
    before += block_look_back(state + 1, tile, u64(total));
#pragma unroll
    for (int i = 0; i < QUADS; ++i) {
      const u32 at = first + 4 * WARP_SIZE * i;
      const uint4 quad = make_uint4(before + quads[i].x, before + quads[i].y, before + quads[i].z, before + quads[i].w);
      if (at + 4 <= n) {
        *(uint4*)(sums + at) = quad;
      } else {
        if (at < n) sums[at] = quad.x;
        if (at + 1 < n) sums[at + 1] = quad.y;
        if (at + 2 < n) sums[at + 2] = quad.z;
      }
    }
  }
}
