// C = AB to FP32 accuracy from three FP16 products, on the halves that split.cu makes.
//
// The tensor cores round toward zero, so high x high starts afresh at each step and is added up outside them,
// while they go on with the two cross products. Those are 2^11 times smaller and may stay inside.
// targets: sm_90a
// build: TILE_M=128 TILE_N=128 CLUSTER=2 STAGES=3 CUT=1
constexpr int PLANES = 2;
#include "../split/product.cuh"
#include "pipeline.cuh"

extern "C" PIPELINE_KERNEL sgemm(PIPELINE_PARAMS, const Product product) {
  extern __shared__ __align__(1024) char shared[];
  const unsigned ring = __cvta_generic_to_shared(shared);
  Pipeline pipeline(ring, ring + RING_BYTES);

  pipeline.run(a, b, schedule, [&] {
    const int warp = warp_index();
    float latest[TILE_N / 2], cross[TILE_N / 2];
    schedule.for_each_task([&](const Task& task) {
      float total[TILE_N / 2] = {};
#pragma unroll 1
      for (int step = 0; step < task.steps; ++step) {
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

      float witnesses[TILE_N / 2];
#pragma unroll
      for (int i = 0; i < TILE_N / 2; ++i) {
        total[i] += cross[i] / LOW_SCALE;
        witnesses[i] = witness(cross[i], latest[i]);
      }
      if (!schedule.complete(task, warp, total, partial_sums, arrivals)) return;
      product.store<TILE_N>(task.corner.top + 16 * warp, task.corner.left, total, witnesses);
    });
  });
}
