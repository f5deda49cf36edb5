// Onesweep radix sort of 32-bit keys (Adinets and Merrill, 2022) on any number of blocks:
// one histogram of all four digits, then one stable scatter per digit.
// targets: sm_70 sm_75 sm_87 sm_90a
// build: THREADS=512 ITEMS=14
// build: THREADS=512 ITEMS=6
#include "look_back.cuh"
#include "rank.cuh"

constexpr int DIGIT_BITS = 8;
constexpr int DIGITS = 1 << DIGIT_BITS;
constexpr int PASSES = 32 / DIGIT_BITS;
constexpr int WARPS = THREADS / WARP_SIZE;
constexpr int TILE = THREADS * ITEMS;

__device__ __forceinline__ u32 digit_of(u32 key, int pass) { return (key >> (DIGIT_BITS * pass)) % DIGITS; }

extern "C" __global__ void __launch_bounds__(THREADS)
    count_digits(const u32* __restrict__ keys, u32 n, u32* histograms) {
  __shared__ u32 counts[PASSES * DIGITS];
  for (int i = threadIdx.x; i < PASSES * DIGITS; i += THREADS) counts[i] = 0;
  __syncthreads();
  for (u32 tile = blockIdx.x; tile < (n + TILE - 1) / TILE; tile += gridDim.x) {
    const u32 first = tile * TILE + threadIdx.x;
    u32 held[ITEMS];
#pragma unroll
    for (int i = 0; i < ITEMS; ++i) held[i] = first + i * THREADS < n ? keys[first + i * THREADS] : 0;
#pragma unroll
    for (int i = 0; i < ITEMS; ++i) {
      if (first + i * THREADS >= n) break;
#pragma unroll
      for (int pass = 0; pass < PASSES; ++pass) atomicAdd(&counts[pass * DIGITS + digit_of(held[i], pass)], 1u);
    }
  }
  __syncthreads();
  for (int i = threadIdx.x; i < PASSES * DIGITS; i += THREADS)
    if (counts[i]) atomicAdd(histograms + i, counts[i]);
}

extern "C" __global__ void __launch_bounds__(THREADS, 2)
    scatter_by_digit(const u32* __restrict__ keys, u32* __restrict__ out, u32 n, int pass,
                     const u32* __restrict__ histogram, u32* ticket, u32* status) {
  __shared__ u32 counters[WARPS][DIGITS];
  __shared__ u32 staged[TILE];
  __shared__ u32 shifts[DIGITS];  // From a key's place in `staged` to its place in `out`.
  const u32 digit = threadIdx.x;
  const bool owns_digit = digit < DIGITS;
  u32 total;
  const u32 digit_start = block_exclusive_sum<THREADS>(owns_digit ? histogram[digit] : 0, total);

  for (u32 tile; (tile = take_tile(ticket)) < (n + TILE - 1) / TILE;) {
    u32* own_counters = counters[warp_id()];
    const u32 first = tile * TILE + warp_id() * WARP_SIZE * ITEMS + lane_id();
    u32 held[ITEMS];
    // Padding ranks after every real key of the last tile.
#pragma unroll
    for (int i = 0; i < ITEMS; ++i) held[i] = first + i * WARP_SIZE < n ? keys[first + i * WARP_SIZE] : ~0u;
    for (int i = lane_id(); i < DIGITS; i += WARP_SIZE) own_counters[i] = 0;
    __syncwarp();
    // Counting before ranking lets later tiles go on sooner.
#pragma unroll
    for (int i = 0; i < ITEMS; ++i) atomicAdd(own_counters + digit_of(held[i], pass), 1u);
    __syncthreads();

    u32 count = 0;
    if (owns_digit) {
      for (int warp = 0; warp < WARPS; ++warp) count += counters[warp][digit];
      publish_own(status + tile * DIGITS + digit, count);
    }
    const u32 staged_start = block_exclusive_sum<THREADS>(count, total);
    if (owns_digit) {
      u32 start = staged_start;
      for (int warp = 0; warp < WARPS; ++warp) {
        const u32 warp_count = counters[warp][digit];
        counters[warp][digit] = start;
        start += warp_count;
      }
    }
    __syncthreads();

#pragma unroll
    for (int i = 0; i < ITEMS; ++i)
      staged[warp_rank_digit<DIGIT_BITS>(digit_of(held[i], pass), own_counters)] = held[i];
    if (owns_digit)
      shifts[digit] = digit_start + thread_look_back(status + digit, DIGITS, tile, count) - staged_start;
    __syncthreads();

#pragma unroll
    for (int i = 0; i < ITEMS; ++i) {
      const u32 place = i * THREADS + threadIdx.x;
      if (tile * TILE + place < n) out[shifts[digit_of(staged[place], pass)] + place] = staged[place];
    }
  }
}
