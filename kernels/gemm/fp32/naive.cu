// C = AB with a thread for each entry, straight from global memory.
// targets: sm_70 sm_75 sm_87 sm_90a
// build: SIDE=32
#include "../tile_order.cuh"

extern "C" __global__ void sgemm(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c,
                                 int m, int n, int k) {
  const Corner block = tile_corner<SIDE, SIDE>(blockIdx.x, m, n);
  const size_t row = block.top + threadIdx.y, column = block.left + threadIdx.x;
  if (row >= m || column >= n) return;
  float sum = 0;
  for (size_t i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + column];
  c[row * n + column] = sum;
}
