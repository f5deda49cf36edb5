// Splits A by rows and B by columns into the planes that halves.cuh describes. A plane has
// `height` rows of `pitch` halves, and its pitch is even.
// targets: sm_87 sm_90a
// build: THREADS=256 MEASURED_ROWS=64 SPLIT_ROWS=8
#include <cuda_fp16.h>

#include "halves.cuh"

// Magnitudes order as their bits do, with infinities and NaNs on top. The last bit is left for `Line`.
__device__ __forceinline__ unsigned magnitude_bits(float x) { return __float_as_uint(x) & 0x7FFFFFFE; }

__device__ __forceinline__ float2 load_pair(const float* row, int column, int columns) {
  if (columns % 2 == 0) return *reinterpret_cast<const float2*>(row + column);
  return {row[column], column + 1 < columns ? row[column + 1] : 0};
}

__device__ __forceinline__ bool loses_bits(float x, float scale) { return x != 0 && fabsf(x * scale) < 0x1p-13f; }

__device__ __forceinline__ void store_halves(half* to, size_t plane_size, float x, float y) {
  const half2 high = __floats2half2_rn(x, y);
  *reinterpret_cast<half2*>(to + HIGH * plane_size) = high;
  *reinterpret_cast<half2*>(to + LOW * plane_size) =
      __floats2half2_rn((x - __low2float(high)) * LOW_SCALE, (y - __high2float(high)) * LOW_SCALE);
}

// A block to a row, which it reads the second time from cache.
extern "C" __global__ void split_rows(const float* __restrict__ a, Line* rows, int k, half* __restrict__ planes,
                                      int height, int pitch) {
  __shared__ unsigned of_warps[THREADS / 32];
  a += size_t(blockIdx.x) * k, planes += size_t(blockIdx.x) * pitch;
  unsigned largest = 0;
#pragma unroll 8
  for (int column = 2 * threadIdx.x; column < k; column += 2 * THREADS) {
    const float2 pair = load_pair(a, column, k);
    largest = max(largest, max(magnitude_bits(pair.x), magnitude_bits(pair.y)));
  }
  largest = __reduce_max_sync(~0u, largest);
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = largest;
  __syncthreads();
  largest = __reduce_max_sync(~0u, of_warps[threadIdx.x % (THREADS / 32)]);
  const float scale = Line{largest}.scale();
  bool loses = false;
#pragma unroll 4
  for (int column = 2 * threadIdx.x; column < k; column += 2 * THREADS) {
    const float2 pair = load_pair(a, column, k);
    loses |= loses_bits(pair.x, scale) | loses_bits(pair.y, scale);
    store_halves(planes + column, size_t(height) * pitch, pair.x * scale, pair.y * scale);
  }
  loses = __syncthreads_or(loses);
  if (threadIdx.x == 0) rows[blockIdx.x] = {largest | loses};
}

// The two kernels for B give each thread a few rows of a pair of columns. `columns` starts as zeros.
template <int ROWS>
struct Patch {
  int top, left;
  float2 pairs[ROWS];

  __device__ Patch(unsigned index, const float* b, int k, int n) {
    const unsigned across = (n + 2 * THREADS - 1) / (2 * THREADS);
    top = index / across * ROWS, left = 2 * (index % across * THREADS + threadIdx.x);
#pragma unroll
    for (int i = 0; i < ROWS; ++i)
      pairs[i] = top + i < k && left < n ? load_pair(b + size_t(top + i) * n, left, n) : float2{};
  }
};

extern "C" __global__ void measure_columns(const float* __restrict__ b, Line* columns, int k, int n) {
  const Patch<MEASURED_ROWS> patch(blockIdx.x, b, k, n);
  unsigned x = 0, y = 0;
#pragma unroll
  for (const float2 pair : patch.pairs) x = max(x, magnitude_bits(pair.x)), y = max(y, magnitude_bits(pair.y));
  if (x) atomicMax(&columns[patch.left].bits, x);
  if (y) atomicMax(&columns[patch.left + 1].bits, y);
}

// Runs backwards, to start on the rows that measuring left in L2.
extern "C" __global__ void split_columns(const float* __restrict__ b, Line* columns, int k, int n,
                                         half* __restrict__ planes, int height, int pitch) {
  const Patch<SPLIT_ROWS> patch(gridDim.x - 1 - blockIdx.x, b, k, n);
  if (patch.left >= n) return;
  const Line first = columns[patch.left], second = columns[patch.left + 1];
  const float x_scale = first.scale(), y_scale = second.scale();
  bool x_loses = false, y_loses = false;
#pragma unroll
  for (int i = 0; i < SPLIT_ROWS; ++i) {
    const float2 pair = patch.pairs[i];
    x_loses |= loses_bits(pair.x, x_scale), y_loses |= loses_bits(pair.y, y_scale);
    if (patch.top + i < k)
      store_halves(planes + size_t(patch.top + i) * pitch + patch.left, size_t(height) * pitch, pair.x * x_scale,
                   pair.y * y_scale);
  }
  if (x_loses && !first.loses_bits()) atomicOr(&columns[patch.left].bits, 1);
  if (y_loses && !second.loses_bits()) atomicOr(&columns[patch.left + 1].bits, 1);
}
