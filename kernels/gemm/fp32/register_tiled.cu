// Each thread keeps THREAD_M by THREAD_N sums in registers and adds an outer product at every depth, so a few
// 128-bit reads of shared memory feed many multiply-adds. A's tile is transposed to make those reads possible.
// ALIGNED says that k and n are multiples of 4. With `only`, the tiles that it does not mark are left alone.
// Each blockIdx.y takes `piece_depth` of K, and writes a product of its own.
// targets: sm_70 sm_75 sm_87 sm_90a
// build: TILE_M=32 TILE_N=128 TILE_K=16 THREAD_M=4 THREAD_N=8 ALIGNED=0 BLOCKS=4
// build: TILE_M=128 TILE_N=128 TILE_K=8 THREAD_M=16 THREAD_N=8 ALIGNED=1 BLOCKS=2
#include "../tile_order.cuh"

// A warp's lanes stand 4 by 8, each on a square of 4 by 4 sums. That pattern repeats across the warp's tile.
constexpr int WARP_M = 4 * THREAD_M, WARP_N = 8 * THREAD_N, WARPS_ACROSS = TILE_N / WARP_N;
constexpr int THREADS = TILE_M * TILE_N / (THREAD_M * THREAD_N);

__device__ __forceinline__ float4& four(float& first) { return reinterpret_cast<float4&>(first); }

// A thread's share of a tile, four floats at a time, on its way from global to shared memory.
template <int ROWS, int COLUMNS>
struct Quads {
  static constexpr int PER_ROW = COLUMNS / 4, ROWS_APART = THREADS / PER_ROW, COUNT = ROWS / ROWS_APART;
  static_assert(COUNT * ROWS_APART == ROWS, "each thread takes the same number of quads");
  alignas(16) float held[COUNT][4];

  __device__ static int row(int i) { return threadIdx.x / PER_ROW + i * ROWS_APART; }
  __device__ static int column() { return threadIdx.x % PER_ROW * 4; }

  // `mine` is this thread's first quad. Beyond `rows` and `columns` of the tile lie zeros.
  __device__ __forceinline__ void fetch(const float* mine, int pitch, int rows, int columns) {
#pragma unroll
    for (int i = 0; i < COUNT; ++i) {
      const float* from = mine + size_t(i * ROWS_APART) * pitch;
      if (ALIGNED) {
        four(held[i][0]) = row(i) < rows && column() < columns ? *reinterpret_cast<const float4*>(from) : float4{};
      } else {
#pragma unroll
        for (int j = 0; j < 4; ++j) held[i][j] = row(i) < rows && column() + j < columns ? from[j] : 0;
      }
    }
  }
};

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS)
    sgemm(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int m, int n, int k,
          int piece_depth, const bool* only) {
  // The padding keeps the transposing stores off each other's banks.
  __shared__ __align__(16) float a_tiles[2][TILE_K][TILE_M + 4], b_tiles[2][TILE_K][TILE_N];
  const Corner block = tile_corner<TILE_M, TILE_N>(blockIdx.x, m, n);
  if (only && !only[block.top / TILE_M * ((n + TILE_N - 1) / TILE_N) + block.left / TILE_N]) return;
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const int top = warp / WARPS_ACROSS * WARP_M + (lane / 16 * 2 + lane % 2) * 4;
  const int left = warp % WARPS_ACROSS * WARP_N + lane / 2 % 8 * 4;

  Quads<TILE_M, TILE_K> of_a;
  Quads<TILE_K, TILE_N> of_b;
  const int start = blockIdx.y * piece_depth, my_depth = min(piece_depth, k - start);
  a += size_t(block.top + of_a.row(0)) * k + start + of_a.column();
  b += size_t(start + of_b.row(0)) * n + block.left + of_b.column();
  c += size_t(blockIdx.y) * m * n;
  auto fetch = [&](int depth_left) {
    of_a.fetch(a, k, m - block.top, depth_left);
    of_b.fetch(b, n, depth_left, n - block.left);
    a += TILE_K, b += size_t(TILE_K) * n;
  };
  auto put = [&](int stage) {
#pragma unroll
    for (int i = 0; i < 4 * of_a.COUNT; ++i)
      a_tiles[stage][of_a.column() + i % 4][of_a.row(i / 4)] = of_a.held[i / 4][i % 4];
#pragma unroll
    for (int i = 0; i < of_b.COUNT; ++i) four(b_tiles[stage][of_b.row(i)][of_b.column()]) = four(of_b.held[i][0]);
    __syncthreads();
  };

  alignas(16) float sums[THREAD_M][THREAD_N] = {}, down[2][THREAD_M], across[2][THREAD_N];
  auto read = [&](int stage, int depth) {
#pragma unroll
    for (int i = 0; i < THREAD_M; i += 4) four(down[depth % 2][i]) = four(a_tiles[stage][depth][top + i * 4]);
#pragma unroll
    for (int j = 0; j < THREAD_N; j += 4) four(across[depth % 2][j]) = four(b_tiles[stage][depth][left + j * 8]);
  };

  fetch(my_depth);
  put(0);
  read(0, 0);
  for (int depth_left = my_depth, stage = 0; depth_left > 0; depth_left -= TILE_K) {
    fetch(depth_left - TILE_K);
#pragma unroll
    for (int depth = 0; depth < TILE_K; ++depth) {
      if (depth == TILE_K - 1) put(stage ^= 1);
      read(stage, (depth + 1) % TILE_K);
#pragma unroll
      for (int i = 0; i < THREAD_M; ++i)
#pragma unroll
        for (int step = 0; step < THREAD_N; ++step) {
          const int j = i % 2 ? THREAD_N - 1 - step : step;  // A zigzag reuses an operand at every turn.
          sums[i][j] += down[depth % 2][i] * across[depth % 2][j];
        }
    }
  }

#pragma unroll
  for (int i = 0; i < THREAD_M; ++i)
#pragma unroll
    for (int j = 0; j < THREAD_N; j += ALIGNED ? 4 : 1) {
      const int row = block.top + top + i / 4 * 16 + i % 4, column = block.left + left + j / 4 * 32 + j % 4;
      if (row >= m || column >= n) continue;
      if (ALIGNED) four(c[size_t(row) * n + column]) = four(sums[i][j]);
      else c[size_t(row) * n + column] = sums[i][j];
    }
}
