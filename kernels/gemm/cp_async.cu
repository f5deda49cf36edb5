// D = alpha AB + beta C with mma.sync, fed by a cp.async pipeline of swizzled tiles.
// targets: sm_87 sm_90a
// build: STAGES=3 ALIGNED=1
// build: STAGES=2 ALIGNED=0
#include <cuda_fp16.h>

constexpr int BM = 128, BN = 256, BK = 64, THREADS = 256, ROWS_PER_BAND = 8;
constexpr int A_BYTES = BM * BK * 2, STAGE_BYTES = A_BYTES + BK * BN * 2;

template <int COLUMNS>
__device__ __forceinline__ unsigned swizzled(int row, int chunk) {
  return row * COLUMNS * 2 + (chunk ^ (row & 7)) * 16;
}

template <int ROWS, int COLUMNS>
__device__ __forceinline__ void load_tile(char* tile, const half* matrix, int top, int left, int rows, int columns) {
  constexpr int CHUNKS = COLUMNS / 8;
#pragma unroll
  for (int i = 0; i < ROWS * CHUNKS / THREADS; ++i) {
    const int row = i * (THREADS / CHUNKS) + threadIdx.x / CHUNKS, chunk = threadIdx.x % CHUNKS;
    const int column = left + chunk * 8;
    const half* from = matrix + size_t(top + row) * columns + column;
    char* to = tile + swizzled<COLUMNS>(row, chunk);
    const bool inside = top + row < rows && column < columns;
    if (ALIGNED) {
      asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(unsigned(__cvta_generic_to_shared(to))),
                   "l"(inside ? from : matrix), "r"(inside ? 16 : 0));
    } else {
      for (int j = 0; j < 8; ++j) ((half*)to)[j] = inside && column + j < columns ? from[j] : __float2half(0.f);
    }
  }
}

extern "C" __global__ void __launch_bounds__(THREADS, 1)
    hgemm(const half* a, const half* b, const half* c, half* d, int m, int n, int k, float alpha, float beta) {
  extern __shared__ __align__(128) char tiles[];
  const int tiles_m = (m + BM - 1) / BM, tiles_n = (n + BN - 1) / BN, steps = (k + BK - 1) / BK;
  const int band = blockIdx.x / (ROWS_PER_BAND * tiles_n), place = blockIdx.x % (ROWS_PER_BAND * tiles_n);
  const int band_rows = min(ROWS_PER_BAND, tiles_m - band * ROWS_PER_BAND);
  const int top = (band * ROWS_PER_BAND + place % band_rows) * BM, left = place / band_rows * BN;
  const int lane = threadIdx.x % 32, warp_top = threadIdx.x / 128 * 64, warp_left = threadIdx.x / 32 % 4 * 64;

  auto load_step = [&](int step) {
    if (step < steps) {
      char* stage = tiles + step % STAGES * STAGE_BYTES;
      load_tile<BM, BK>(stage, a, top, step * BK, m, k);
      load_tile<BK, BN>(stage + A_BYTES, b, step * BK, left, k, n);
    }
    asm volatile("cp.async.commit_group;");
  };

  float sums[4][8][4] = {};
  for (int step = 0; step < STAGES - 1; ++step) load_step(step);
  for (int step = 0; step < steps; ++step) {
    asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2));
    __syncthreads();
    const unsigned stage = __cvta_generic_to_shared(tiles) + step % STAGES * STAGE_BYTES;
#pragma unroll
    for (int slice = 0; slice < BK / 16; ++slice) {
      unsigned x[4][4], y[4][4];
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                     : "=r"(x[i][0]), "=r"(x[i][1]), "=r"(x[i][2]), "=r"(x[i][3])
                     : "r"(stage + swizzled<BK>(warp_top + i * 16 + lane % 16, slice * 2 + lane / 16)));
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                     : "=r"(y[i][0]), "=r"(y[i][1]), "=r"(y[i][2]), "=r"(y[i][3])
                     : "r"(stage + A_BYTES + swizzled<BN>(slice * 16 + lane % 16, warp_left / 8 + i * 2 + lane / 16)));
      }
#pragma unroll
      for (int i = 0; i < 4; ++i)
#pragma unroll
        for (int j = 0; j < 8; ++j)
          asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                       : "+f"(sums[i][j][0]), "+f"(sums[i][j][1]), "+f"(sums[i][j][2]), "+f"(sums[i][j][3])
                       : "r"(x[i][0]), "r"(x[i][1]), "r"(x[i][2]), "r"(x[i][3]), "r"(y[j / 2][j % 2 * 2]),
                         "r"(y[j / 2][j % 2 * 2 + 1]));
      // The copies are issued behind the first products, so that the tensor cores never wait for them.
      if (slice == 0) load_step(step + STAGES - 1);
    }
  }

  const int first_row = top + warp_top + lane / 4, first_column = left + warp_left + lane % 4 * 2;
  // All of C is asked for before any is used, so that the loads overlap.
  half2 old[8][8];
#pragma unroll
  for (int i = 0; i < 8; ++i)
#pragma unroll
    for (int j = 0; j < 8; ++j) {
      const int column = min(first_column + j * 8, n - (ALIGNED ? 2 : 1));
      const half* from = c + size_t(min(first_row + i * 8, m - 1)) * n + column;
      old[i][j] = ALIGNED ? *(const half2*)from : __halves2half2(from[0], from[column + 1 < n]);
    }
#pragma unroll
  for (int i = 0; i < 8; ++i)
#pragma unroll
    for (int j = 0; j < 8; ++j) {
      const int row = first_row + i * 8, column = first_column + j * 8;
      const half2 pair = __floats2half2_rn(alpha * sums[i / 2][j][i % 2 * 2] + beta * __low2float(old[i][j]),
                                           alpha * sums[i / 2][j][i % 2 * 2 + 1] + beta * __high2float(old[i][j]));
      half* to = d + size_t(row) * n + column;
      if (row >= m || column >= n) continue;
      if (ALIGNED) {
        *(half2*)to = pair;
      } else {
        to[0] = __low2half(pair);
        if (column + 1 < n) to[1] = __high2half(pair);
      }
    }
}
