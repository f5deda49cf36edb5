// D = alpha AB + beta C, one thread for each entry of D.
// targets: sm_70 sm_75 sm_87 sm_90a
#include <cuda_fp16.h>

extern "C" __global__ void my_hgemm(const half* a, const half* b, const half* c, half* d, int m, int n, int k,
                                    float alpha, float beta) {
  const size_t row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= m || column >= n) return;
  float sum = 0;
  for (size_t i = 0; i < k; ++i) sum += float(a[row * k + i]) * float(b[i * n + column]);
  d[row * n + column] = alpha * sum + beta * float(c[row * n + column]);
}
