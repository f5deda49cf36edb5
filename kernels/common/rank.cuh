// Stable ranking of radix digits within a warp.
#pragma once
#include "scan.cuh"

// The lanes that hold this lane's digit. A vote per bit beats `match.any`, whose time grows with variety.
template <int BITS>
__device__ __forceinline__ u32 lanes_with_digit(u32 digit) {
  u32 peers = ALL_LANES;
#pragma unroll
  for (int bit = 0; bit < BITS; ++bit) {
    const bool set = digit & (1u << bit);
    const u32 voters = __ballot_sync(ALL_LANES, set);
    peers &= set ? voters : ~voters;
  }
  return peers;
}

// How many equal digits the warp ranked in earlier calls, or holds in lower lanes, plus the counter's start.
// `counters` are the warp's own, one per digit, in shared memory.
template <int BITS>
__device__ __forceinline__ u32 warp_rank_digit(u32 digit, u32* counters) {
  const u32 peers = lanes_with_digit<BITS>(digit);
  const int leader = 31 - __clz(peers);
  u32 earlier = 0;
  if (lane_id() == leader) earlier = atomicAdd(counters + digit, u32(__popc(peers)));
  return __shfl_sync(ALL_LANES, earlier, leader) + __popc(peers & lanes_below());
}
