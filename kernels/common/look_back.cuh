// Decoupled look-back (Merrill and Garland, 2016): a tile learns the sum of all earlier tiles in one pass.
// A status word holds a sum under two flag bits. Words and ticket must be zero at launch.
#pragma once
#include "scan.cuh"

template <typename T>
struct TileStatus {
  static constexpr T OWN = T(1) << (8 * sizeof(T) - 2);
  static constexpr T INCLUSIVE = OWN << 1;
  static constexpr T SUM = OWN - 1;
};

// Tiles go out in order, so a block only ever waits for running blocks, whatever the grid size.
// Holds two barriers, which also part one tile's use of shared memory from the next's.
__device__ __forceinline__ u32 take_tile(u32* ticket) {
  __shared__ u32 tile;
  __syncthreads();
  if (threadIdx.x == 0) tile = atomicAdd(ticket, 1u);
  __syncthreads();
  return tile;
}

template <typename T>
__device__ __forceinline__ void publish_own(T* status, T sum) {
  *(volatile T*)status = TileStatus<T>::OWN | sum;
}

template <typename T>
__device__ __forceinline__ void publish_inclusive(T* status, T sum) {
  *(volatile T*)status = TileStatus<T>::INCLUSIVE | sum;
}

// Traps after several seconds, so that a fault ends as an error and not as a hung GPU.
template <typename T>
__device__ __forceinline__ T await_status(const T* status) {
#pragma unroll 1
  for (int polls = 0; polls < 1 << 25; ++polls) {
    if (const T word = *(const volatile T*)status) return word;
    __nanosleep(20);
  }
  __trap();
  return 0;
}

// One thread follows one of `stride` interleaved sums, after `publish_own`. `status` is its word of tile 0.
template <typename T>
__device__ __forceinline__ T thread_look_back(T* status, u32 stride, u32 tile, T own) {
  constexpr int IN_FLIGHT = 4;
  T before = 0, words[IN_FLIGHT];
  for (int earlier = int(tile) - 1;;) {
#pragma unroll
    for (int i = 0; i < IN_FLIGHT; ++i)
      words[i] = earlier < i ? TileStatus<T>::INCLUSIVE : *(volatile T*)(status + size_t(earlier - i) * stride);
#pragma unroll
    for (int i = 0; i < IN_FLIGHT; ++i, --earlier) {
      const T word = words[i] ? words[i] : await_status(status + size_t(earlier) * stride);
      before += word & TileStatus<T>::SUM;
      if (word & TileStatus<T>::INCLUSIVE) {
        publish_inclusive(status + size_t(tile) * stride, before + own);
        return before;
      }
    }
  }
}

// A whole warp follows one sum, 32 tiles at a step.
template <typename T>
__device__ __forceinline__ T warp_look_back(T* status, u32 tile, T own) {
  if (lane_id() == 0) publish_own(status + tile, own);
  T before = 0;
  for (int earlier = int(tile) - 1 - lane_id();; earlier -= WARP_SIZE) {
    const T word = earlier >= 0 ? await_status(status + earlier) : TileStatus<T>::INCLUSIVE;
    const u32 inclusive = __ballot_sync(ALL_LANES, (word & TileStatus<T>::INCLUSIVE) != 0);
    before += warp_sum(inclusive & lanes_below() ? T(0) : word & TileStatus<T>::SUM);
    if (inclusive) break;
  }
  if (lane_id() == 0) publish_inclusive(status + tile, before + own);
  return before;
}

// The same for a whole block. Holds one barrier.
template <typename T>
__device__ __forceinline__ T block_look_back(T* status, u32 tile, T own) {
  __shared__ T before;
  if (warp_id() == 0) {
    const T found = warp_look_back(status, tile, own);
    if (lane_id() == 0) before = found;
  }
  __syncthreads();
  return before;
}
