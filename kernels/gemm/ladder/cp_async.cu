// For Ampere and Orin. cp.async copies straight into shared memory, past the registers, so the loads can run
// several steps ahead in a ring of STAGES stages.
// targets: sm_87 sm_90a
// build: TILE_M=128 TILE_N=256 TILE_K=32 WARP_M=64 WARP_N=64 HALF_SUMS=0 STAGES=4
#include "chunks.cuh"
#include "warp_tile.cuh"

template <int ROWS, int COLUMNS>
__device__ __forceinline__ void start_copy(half* tile, const half* corner, int pitch) {
  using Mine = Chunks<ROWS, COLUMNS>;
#pragma unroll
  for (int i = 0; i < Mine::PER_THREAD; ++i) {
    const unsigned to = __cvta_generic_to_shared(tile + Swizzled<COLUMNS>::offset(Mine::row(i), Mine::column()));
    asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;" ::"r"(to),
                 "l"(at(corner, pitch, Mine::row(i), Mine::column())) : "memory");
  }
}

HGEMM_KERNEL {
  const Corner block = block_corner(m, n);
  const int steps = k / TILE_K;
  a = at(a, k, block.top, 0), b += block.left;

  // Steps past the end still commit an empty group, so that the count of pending groups always means the same.
  auto start_step = [&](int step, int stage) {
    if (step < steps) {
      start_copy<TILE_M, TILE_K>(shared + stage * STAGE_HALVES, a, k);
      start_copy<TILE_K, TILE_N>(shared + stage * STAGE_HALVES + A_HALVES, b, n);
    }
    a += TILE_K, b += TILE_K * n;
    asm volatile("cp.async.commit_group;" ::: "memory");
  };
  auto wait_for_step = [] {
    asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
    __syncthreads();
  };

  WarpTile warp;
  Slice slices[2];
#pragma unroll
  for (int step = 0; step < STAGES - 1; ++step) start_step(step, step);
  wait_for_step();
  slices[0].load<Swizzled>(shared, 0);
  for (int step = 0, stage = 0, spare = STAGES - 1; step < steps; ++step) {
#pragma unroll
    for (int i = 0; i < SLICES; ++i) {
      if (i == SLICES - 1) {
        wait_for_step();
        spare = stage, stage = stage == STAGES - 1 ? 0 : stage + 1;
      }
      slices[(i + 1) % 2].load<Swizzled>(shared + stage * STAGE_HALVES, (i + 1) % SLICES);
      warp.add(slices[i % 2]);
      if (i == 0) start_step(step + STAGES - 1, spare);
    }
  }
  asm volatile("cp.async.wait_all;" ::: "memory");
  warp.store(c, d, n, block, alpha, beta);
}
