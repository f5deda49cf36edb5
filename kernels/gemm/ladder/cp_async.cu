// For Ampere and Orin. Copies that bypass the registers (async_copy.cuh) can run several steps ahead, in a
// ring of STAGES stages. Each slice is loaded while the one before it is multiplied.
// targets: sm_87 sm_90a
// build: TILE_M=128 TILE_N=128 TILE_K=64 WARP_M=64 WARP_N=64 HALF_SUMS=0 STAGES=3 BLOCKS=1
#include "async_copy.cuh"
#include "warp_tile.cuh"

HGEMM_KERNEL {
  const Corner block = block_corner(m, n);
  const int steps = k / TILE_K;
  a = at(a, k, block.top, 0), b += block.left;
  auto start_step = [&](int step, int stage) {
    if (step < steps) start_copies(shared + stage * STAGE_HALVES, a, b, n, k);
    a += TILE_K, b += TILE_K * n;
    close_step();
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
  warp.store(c, d, n, block, alpha, beta);
}
