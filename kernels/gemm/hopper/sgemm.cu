// C = AB to FP32 accuracy from three FP16 products, on the halves that split.cu makes.
//
// The tensor cores round toward zero, so high x high starts afresh at each step and is added up outside them,
// while they go on with the two cross products. Those are 2^11 times smaller and may stay inside.
// targets: sm_90a
// build: TILE_M=128 TILE_N=128 CLUSTER_M=2 CLUSTER_N=1 STAGES=3
constexpr int PLANES = 2;
#include "halves.cuh"
#include "pipeline.cuh"

extern "C" PIPELINE_KERNEL sgemm(const __grid_constant__ TensorMap a, const __grid_constant__ TensorMap b,
                                 const Line* rows, const Line* columns, float* c, bool* doubted, int m, int n,
                                 int k) {
  extern __shared__ __align__(1024) char shared[];
  const unsigned ring = __cvta_generic_to_shared(shared);
  const int steps = (k + TILE_K - 1) / TILE_K;
  Pipeline pipeline(ring, ring + RING_BYTES);

  pipeline.run(a, b, m, n, steps, [&] {
    const int warp = warp_index(), lane = threadIdx.x % 32;
    float latest[TILE_N / 2], cross[TILE_N / 2];
    for_each_tile(m, n, [&](Corner tile) {
      float total[TILE_N / 2] = {};
#pragma unroll 1
      for (int step = 0; step < steps; ++step) {
        pipeline.wait_for_stage();
        wgmma_begin();
        pipeline.multiply(latest, warp, false, HIGH, HIGH);
        wgmma_commit();
        pipeline.multiply(cross, warp, step > 0, HIGH, LOW);
        pipeline.multiply(cross, warp, true, LOW, HIGH);
        wgmma_commit();
        wgmma_wait<1>();
        settle(latest);
#pragma unroll
        for (int i = 0; i < TILE_N / 2; ++i) total[i] += latest[i];
        settle(total);
        wgmma_wait<0>();
        pipeline.advance();
        pipeline.release_previous();
      }
      settle(cross);

      const Product product = {rows, columns, c, doubted, m, n, k};
      const int row = tile.top + 16 * warp + lane / 4, column = tile.left + lane % 4 * 2;
#pragma unroll
      for (int i = 0; i < TILE_N / 2; i += 2)
        product.store_pair(row + i / 2 % 2 * 8, column + i / 4 * 8, total + i, cross + i, latest + i);
    });
  });
}
