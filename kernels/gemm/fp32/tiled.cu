// Still a thread for each entry, but the block brings square tiles into shared memory, so that each load from
// global memory serves SIDE threads.
// targets: sm_70 sm_75 sm_87 sm_90a
// build: SIDE=32
#include "../tile_order.cuh"

extern "C" __global__ void sgemm(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c,
                                 int m, int n, int k) {
  __shared__ float a_tile[SIDE][SIDE], b_tile[SIDE][SIDE];
  const Corner block = tile_corner<SIDE, SIDE>(blockIdx.x, m, n);
  const int x = threadIdx.x, y = threadIdx.y;
  const size_t row = block.top + y, column = block.left + x;
  float sum = 0;
  for (int depth = 0; depth < k; depth += SIDE) {
    a_tile[y][x] = row < m && depth + x < k ? a[row * k + depth + x] : 0;
    b_tile[y][x] = column < n && depth + y < k ? b[size_t(depth + y) * n + column] : 0;
    __syncthreads();
#pragma unroll
    for (int i = 0; i < SIDE; ++i) sum += a_tile[y][i] * b_tile[i][x];
    __syncthreads();
  }
  if (row < m && column < n) c[row * n + column] = sum;
}
