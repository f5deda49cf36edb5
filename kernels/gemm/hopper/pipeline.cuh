// A ring of shared-memory stages between one producer thread and the consumer warpgroups of a persistent block.
//
// The blocks of a cluster need the same tile of B, so they load a slice each and multicast it. A matrix is
// PLANES arrays of FP16.
#pragma once
#include "schedule.cuh"
#include "tma.cuh"
#include "wgmma.cuh"

constexpr int LINE_BYTES = 128, BOX_COLUMNS = 64, BOXES = TILE_N / BOX_COLUMNS, THREADS = 32 * CONSUMER_WARPS + 128;
constexpr int A_BYTES = TILE_M * LINE_BYTES, BOX_BYTES = TILE_K * LINE_BYTES;
constexpr int PLANE_BYTES = A_BYTES + BOXES * BOX_BYTES, STAGE_BYTES = PLANES * PLANE_BYTES;
constexpr int RING_BYTES = STAGES * STAGE_BYTES, RING_BARRIER_BYTES = 16 * STAGES;

#if CLUSTER > 1
#define PIPELINE_KERNEL __global__ void __cluster_dims__(CLUSTER, 1, 1) __launch_bounds__(THREADS, 1)
#else
#define PIPELINE_KERNEL __global__ void __launch_bounds__(THREADS, 1)
#endif
#define PIPELINE_PARAMS                                                                                   \
  const __grid_constant__ TensorMap a, const __grid_constant__ TensorMap b, float4 *partial_sums,         \
      unsigned *arrivals, const Schedule schedule

// The shuffle tells the compiler that the whole warp agrees, so what follows from it stays in uniform registers.
__device__ __forceinline__ int warp_index() { return __shfl_sync(~0u, threadIdx.x / 32, 0); }

class Pipeline {
 public:
  __device__ Pipeline(unsigned ring, unsigned barriers) : ring(ring), barriers(barriers) {}

  // Every thread calls this once. The consumer warps, which come first, go on to `consume`.
  template <class Consume>
  __device__ __forceinline__ void run(const TensorMap& a, const TensorMap& b, const Schedule& schedule,
                                      Consume consume) {
    const bool is_producer = threadIdx.x == 32 * CONSUMER_WARPS;
    if (is_producer) {
      tma_prefetch_map(a);
      tma_prefetch_map(b);
      for (int i = 0; i < STAGES; ++i) {
        barrier_init(full(i), 1);
        barrier_init(empty(i), CONSUMER_WARPS * CLUSTER);
      }
      asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    }
    __syncthreads();
    if (CLUSTER > 1) asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");

    // With three warpgroups, the sums fit only if the producer's gives up its registers.
    if (warp_index() >= CONSUMER_WARPS) {
      if (THREADS == 384) asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
      if (is_producer) produce(a, b, schedule);
    } else {
      if (THREADS == 384) asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
      consume();
    }
  }

  __device__ __forceinline__ void wait_for_stage() const { barrier_wait(full(stage), lap); }

  // Starts sums += A B for this warpgroup's 64 rows of the current stage.
  __device__ __forceinline__ void multiply(float (&sums)[TILE_N / 2], int warp, bool keep, int a_plane = 0,
                                           int b_plane = 0) const {
    const unsigned tiles = ring + stage * STAGE_BYTES;
    const auto a = describe_tile(tiles + a_plane * PLANE_BYTES + warp / 4 * 64 * LINE_BYTES, 16);
    const auto b = describe_tile(tiles + b_plane * PLANE_BYTES + A_BYTES, BOX_BYTES);
    // A descriptor counts in 16 bytes. A slice is 32 bytes along A's lines, and 16 of B's lines.
#pragma unroll
    for (int slice = 0; slice < TILE_K / 16; ++slice)
      wgmma(sums, a + slice * 2, b + slice * LINE_BYTES, keep || slice > 0);
  }

  __device__ __forceinline__ void advance() {
    if (++stage == STAGES) stage = 0, lap ^= 1;
  }

  // Tells each producer of the cluster that this warp is done with the stage before the current one.
  __device__ __forceinline__ void release_previous() const {
    const unsigned barrier = empty(stage ? stage - 1 : STAGES - 1), lane = threadIdx.x % 32;
    if (lane < CLUSTER) CLUSTER > 1 ? barrier_arrive_at(barrier, lane) : barrier_arrive(barrier);
  }

 private:
  const unsigned ring, barriers;
  unsigned stage = 0, lap = 0;

  __device__ unsigned full(int index) const { return barriers + 16 * index; }
  __device__ unsigned empty(int index) const { return full(index) + 8; }

  __device__ __forceinline__ void produce(const TensorMap& a, const TensorMap& b, const Schedule& schedule) {
    const int b_line = blockIdx.x % CLUSTER * (TILE_K / CLUSTER);
    schedule.for_each_task([&](const Task& task) {
      const Corner tile = task.corner;
      for (int step = task.first_step; step < task.first_step + task.steps; ++step, advance()) {
        barrier_wait(empty(stage), lap ^ 1);
        barrier_expect(full(stage), STAGE_BYTES);
#pragma unroll
        for (int plane = 0; plane < PLANES; ++plane) {
          const unsigned to = ring + stage * STAGE_BYTES + plane * PLANE_BYTES;
          tma_load(to, a, plane, tile.top, step * TILE_K, full(stage));
#pragma unroll
          for (int box = 0; box < BOXES; ++box)
            tma_load<CLUSTER>(to + A_BYTES + box * BOX_BYTES + b_line * LINE_BYTES, b, plane, step * TILE_K + b_line,
                              tile.left + box * BOX_COLUMNS, full(stage));
        }
      }
    });
    // A block must outlive its neighbours' last arrivals at its barriers.
    if (CLUSTER > 1)
      for (int i = 0; i < STAGES; ++i, advance()) barrier_wait(empty(stage), lap ^ 1);
  }
};
