// The three products of the split with mma.sync, for Ampere and Orin. The tensor cores round toward zero, so
// each high x high starts afresh and is added up outside them. The cross products are 2^11 times smaller.
// targets: sm_87 sm_90a
// build: TILE_M=128 TILE_N=128 TILE_K=32 WARP_M=32 WARP_N=64 STAGES=3 HALF_SUMS=0
#include "../ladder/async_copy.cuh"
#include "../ladder/warp_tile.cuh"
#include "product.cuh"

// The planes are padded to whole tiles: `rows` by `depth`, and `depth` by `columns`.
extern "C" __global__ void __launch_bounds__(THREADS)
    sgemm(const half* a, const half* b, int rows, int columns, int depth, const Product product) {
  const Corner block = block_corner(rows, columns), warp = warp_corner();
  const int steps = depth / TILE_K;
  auto plane = [](int step, int which) { return shared + (step % STAGES * 2 + which) * STAGE_HALVES; };
  auto start_step = [&](int step) {
    if (step < steps)
#pragma unroll
      for (int which = 0; which < 2; ++which)
        start_copies(plane(step, which), at(a, depth, which * rows + block.top, step * TILE_K),
                     at(b, columns, which * depth + step * TILE_K, block.left), columns, depth);
    close_step();
  };

  WarpTile cross;
  float total[SQUARES_DOWN][WARP_N / 2] = {};
  for (int step = 0; step < STAGES - 1; ++step) start_step(step);
  for (int step = 0; step < steps; ++step) {
    wait_for_step();
#pragma unroll
    for (int slice = 0; slice < SLICES; ++slice) {
      Slice high, low;
      high.load<Swizzled>(plane(step, HIGH), slice);
      low.load<Swizzled>(plane(step, LOW), slice);
      if (slice == 0) start_step(step + STAGES - 1);
      WarpTile latest;
      latest.add(high, high);
      cross.add(high, low);
      cross.add(low, high);
#pragma unroll
      for (int i = 0; i < SQUARES_DOWN; ++i)
#pragma unroll
        for (int j = 0; j < WARP_N / 2; ++j) total[i][j] += latest.sums[i][j / 4].held[j % 4];
    }
  }

#pragma unroll
  for (int i = 0; i < SQUARES_DOWN; ++i) {
    float witnesses[WARP_N / 2];
#pragma unroll
    for (int j = 0; j < WARP_N / 2; ++j) {
      const float sum = cross.sums[i][j / 4].held[j % 4];
      total[i][j] += sum / LOW_SCALE, witnesses[j] = witness(sum, 0);
    }
    product.store<WARP_N>(block.top + warp.top + 16 * i, block.left + warp.left, total[i], witnesses);
  }
}
