// D = alpha AB + beta C on Hopper: TMA feeds wgmma in persistent blocks, and the epilogue hides behind it.
//
// Beside its FP32 sums, a warp holds its 16 rows of the tile in FP16. While the tensor cores work on a tile,
// those registers send off the previous tile's D and then fetch this tile's C. Only the scaling waits for them.
// targets: sm_90a
// build: TILE_M=128 TILE_N=256 CLUSTER=2 STAGES=4 CUT=0
// build: TILE_M=64 TILE_N=64 CLUSTER=1 STAGES=8 CUT=1
#include <cuda_fp16.h>

constexpr int PLANES = 1;
#include "pipeline.cuh"

// Four stages of the widest tile leave room for half of C, which then passes through in two parts.
constexpr int PARTS = TILE_N == 256 ? 2 : 1, PART_BOXES = BOXES / PARTS;
constexpr int STRIP_BOX_BYTES = 16 * LINE_BYTES, BUFFER_BYTES = PART_BOXES * STRIP_BOX_BYTES;

// One warp's rows of C or D, laid out like its sums, and the buffer through which TMA moves them.
class Strip {
 public:
  __device__ Strip(unsigned buffer, unsigned barrier) : buffer(buffer), barrier(barrier) {
    if (leads()) barrier_init(barrier, 1);
  }

  __device__ __forceinline__ void request(const TensorMap& c, Corner corner, int part) const {
    tma_fence();
    __syncwarp();
    if (!leads()) return;
    tma_wait_for_stores();
    barrier_expect(barrier, BUFFER_BYTES);
#pragma unroll
    for (int box = 0; box < PART_BOXES; ++box)
      tma_load(buffer + box * STRIP_BOX_BYTES, c, 0, corner.top, column(corner, part, box), barrier);
  }

  __device__ __forceinline__ void receive(int part) {
    barrier_wait(barrier, lap);
    lap ^= 1;
#pragma unroll
    for (int square = 0; square < SQUARES; ++square) {
      unsigned* to = pairs + (part * SQUARES + square) * 4;
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                   : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) : "r"(address(square)) : "memory");
    }
  }

  __device__ __forceinline__ void combine(const float (&sums)[TILE_N / 2], float alpha, float beta) {
#pragma unroll
    for (int i = 0; i < TILE_N / 4; ++i) {
      half2& pair = reinterpret_cast<half2&>(pairs[i]);
      pair = __floats2half2_rn(alpha * sums[2 * i] + beta * __low2float(pair),
                               alpha * sums[2 * i + 1] + beta * __high2float(pair));
    }
  }

  __device__ __forceinline__ void send(const TensorMap& d, Corner corner, int part) const {
    if (leads()) tma_wait_for_stores();
    __syncwarp();
#pragma unroll
    for (int square = 0; square < SQUARES; ++square) {
      const unsigned* from = pairs + (part * SQUARES + square) * 4;
      asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%4], {%0,%1,%2,%3};" ::"r"(from[0]), "r"(from[1]),
                   "r"(from[2]), "r"(from[3]), "r"(address(square)) : "memory");
    }
    tma_fence();
    __syncwarp();
    if (!leads()) return;
#pragma unroll
    for (int box = 0; box < PART_BOXES; ++box)
      tma_store(d, corner.top, column(corner, part, box), buffer + box * STRIP_BOX_BYTES);
  }

 private:
  static constexpr int SQUARES = PART_BOXES * 4;  // of 16 by 16, in a part
  const unsigned buffer, barrier;
  unsigned lap = 0, pairs[TILE_N / 4];

  __device__ static bool leads() { return threadIdx.x % 32 == 0; }

  __device__ static int column(Corner corner, int part, int box) {
    return corner.left + (part * PART_BOXES + box) * BOX_COLUMNS;
  }

  __device__ unsigned address(int square) const {
    const int line = threadIdx.x % 16, chunk = square % 4 * 2 + threadIdx.x / 16 % 2;
    return buffer + square / 4 * STRIP_BOX_BYTES + line * LINE_BYTES + (chunk ^ line % 8) * 16;
  }
};

extern "C" PIPELINE_KERNEL hgemm(PIPELINE_PARAMS, const __grid_constant__ TensorMap c,
                                 const __grid_constant__ TensorMap d, float alpha, float beta) {
  extern __shared__ __align__(1024) char shared[];
  const unsigned ring = __cvta_generic_to_shared(shared), buffers = ring + RING_BYTES;
  const unsigned barriers = buffers + CONSUMER_WARPS * BUFFER_BYTES;
  Pipeline pipeline(ring, barriers);

  pipeline.run(a, b, schedule, [&] {
    const int warp = warp_index();
    if (threadIdx.x == 0) tma_prefetch_map(c), tma_prefetch_map(d);
    Strip strip(buffers + warp * BUFFER_BYTES, barriers + RING_BARRIER_BYTES + 8 * warp);
    float sums[TILE_N / 2];
    constexpr Corner NOTHING = {-1, 0};
    Corner unsent = NOTHING;

    schedule.for_each_task([&](const Task& task) {
      const Corner corner = {task.corner.top + 16 * warp, task.corner.left};
      const int steps = task.steps;
      int step = 0;
      auto multiply_until = [&](int end) {
#pragma unroll 1
        for (; step < min(end, steps); ++step) {
          pipeline.wait_for_stage();
          wgmma_begin();
          pipeline.multiply(sums, warp, step > 0);
          wgmma_commit();
          wgmma_wait<1>();
          if (step > 0) pipeline.release_previous();
          pipeline.advance();
        }
      };
#pragma unroll
      for (int part = 0; part < PARTS; ++part) {
        multiply_until(part + 1);
        if (unsent.top >= 0) strip.send(d, unsent, part);
      }
#pragma unroll
      for (int part = 0; part < PARTS; ++part) {
        multiply_until(steps / 4);
        strip.request(c, corner, part);
        __syncwarp();
        multiply_until(steps * (part + 2) / (PARTS + 1));
        strip.receive(part);
      }
      wgmma_wait<0>();
      settle(sums);
      pipeline.release_previous();
      unsent = schedule.complete(task, warp, sums, partial_sums, arrivals) ? corner : NOTHING;
      strip.combine(sums, alpha, beta);
    });

#pragma unroll
    for (int part = 0; part < PARTS; ++part)
      if (unsent.top >= 0) strip.send(d, unsent, part);
    tma_wait_for_stores();
  });
}
