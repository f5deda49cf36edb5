// Prefix sums over a warp and a block, for 32- and 64-bit integers. Every thread must take part.
#pragma once

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using i64 = long long;

constexpr int WARP_SIZE = 32;
constexpr u32 ALL_LANES = 0xffffffffu;

__device__ __forceinline__ int lane_id() { return threadIdx.x % WARP_SIZE; }
__device__ __forceinline__ int warp_id() { return threadIdx.x / WARP_SIZE; }
__device__ __forceinline__ u32 lanes_below() { return (1u << lane_id()) - 1; }

template <typename T>
__device__ __forceinline__ T warp_sum(T value) {
#pragma unroll
  for (int step = WARP_SIZE / 2; step; step /= 2) value += __shfl_xor_sync(ALL_LANES, value, step);
  return value;
}

// Only the first LANES lanes get their sum.
template <int LANES = WARP_SIZE, typename T>
__device__ __forceinline__ T warp_inclusive_sum(T value) {
#pragma unroll
  for (int step = 1; step < LANES; step *= 2) {
    const T below = __shfl_up_sync(ALL_LANES, value, step);
    if (lane_id() >= step) value += below;
  }
  return value;
}

// Holds one barrier. Two calls with the same BLOCK_SIZE and T need another barrier between them.
template <int BLOCK_SIZE, typename T>
__device__ __forceinline__ T block_exclusive_sum(T value, T& total) {
  constexpr int WARPS = BLOCK_SIZE / WARP_SIZE;
  __shared__ T warp_totals[WARPS];
  const T inclusive = warp_inclusive_sum(value);
  if (lane_id() == WARP_SIZE - 1) warp_totals[warp_id()] = inclusive;
  __syncthreads();
  const T warps = warp_inclusive_sum<WARPS>(lane_id() < WARPS ? warp_totals[lane_id()] : T(0));
  total = __shfl_sync(ALL_LANES, warps, WARPS - 1);
  return __shfl_sync(ALL_LANES, warps, warp_id()) - warp_totals[warp_id()] + inclusive - value;
}
