// For Volta, which has no ldmatrix: two stages and prefetched chunks, multiplied through WMMA.
// Its loads cannot follow a swizzle, so rows are padded to keep them off each other's banks.
// targets: sm_70 sm_75 sm_87 sm_90a
// build: TILE_M=128 TILE_N=128 TILE_K=32 WARP_M=64 WARP_N=64 HALF_SUMS=0 BLOCKS=1
// build: TILE_M=128 TILE_N=128 TILE_K=32 WARP_M=64 WARP_N=64 HALF_SUMS=1 BLOCKS=1
#include "chunks.cuh"
#include "wmma.cuh"

template <int COLUMNS>
struct Padded {
  static constexpr int PITCH = COLUMNS + CHUNK;
  __device__ static unsigned offset(unsigned row, unsigned column) { return row * PITCH + column; }
};

using ATile = Padded<TILE_K>;
using BTile = Padded<TILE_N>;
constexpr int DOWN = WARP_M / 16, ACROSS = WARP_N / 16;
constexpr int B_START = TILE_M * ATile::PITCH, PADDED_STAGE = B_START + TILE_K * BTile::PITCH;

HGEMM_KERNEL {
  const Corner block = block_corner(m, n), warp = warp_corner();
  a = at(a, k, block.top, 0), b += block.left;
  Square sums[DOWN][ACROSS] = {};

  StepChunks next;
  next.fetch(a, b, n, k);
  for (int steps_left = k / TILE_K - 1; steps_left >= 0; --steps_left) {
    half* stage = shared + steps_left % 2 * PADDED_STAGE;
    next.of_a.put<Padded>(stage);
    next.of_b.put<Padded>(stage + B_START);
    if (steps_left) next.fetch(a += TILE_K, b += TILE_K * n, n, k);
    __syncthreads();
#pragma unroll
    for (int depth = 0; depth < TILE_K; depth += 16) {
      Factor of_a[DOWN], of_b;
#pragma unroll
      for (int i = 0; i < DOWN; ++i) of_a[i].load_a(stage + ATile::offset(warp.top + i * 16, depth), ATile::PITCH);
#pragma unroll
      for (int j = 0; j < ACROSS; ++j) {
        of_b.load_b(stage + B_START + BTile::offset(depth, warp.left + j * 16), BTile::PITCH);
#pragma unroll
        for (int i = 0; i < DOWN; ++i) sums[i][j].add(of_a[i], of_b);
      }
    }
  }
  __syncthreads();

  // Which lane holds which sum is unspecified, so each square meets C in shared memory, a chunk to a lane.
  auto* square = reinterpret_cast<Square::Sum*>(shared) + threadIdx.x / 32 * 16 * 16;
  const int lane = threadIdx.x % 32;
#pragma unroll
  for (int i = 0; i < DOWN * ACROSS; ++i) {
    const int row = block.top + warp.top + i / ACROSS * 16 + lane / 2;
    const int column = block.left + warp.left + i % ACROSS * 16 + lane % 2 * CHUNK;
    uint4 chunk = *reinterpret_cast<const uint4*>(at(c, n, row, column));
    half* entries = reinterpret_cast<half*>(&chunk);
    sums[i / ACROSS][i % ACROSS].store(square);
    __syncwarp();
#pragma unroll
    for (int j = 0; j < CHUNK; ++j) entries[j] = alpha * float(square[lane * CHUNK + j]) + beta * float(entries[j]);
    __syncwarp();
    *reinterpret_cast<uint4*>(at(d, n, row, column)) = chunk;
  }
}
