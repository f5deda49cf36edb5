// Which block computes what. A cluster is CLUSTER blocks, whose TILE_M by TILE_N tiles lie above one another.
//
// The clusters take the first `whole` of their tiles in turns. The others are too few to occupy the GPU, so
// with CUT each is cut along K into `pieces`. Whichever warp finishes its rows last adds up the pieces.
#pragma once
#include "../tile_order.cuh"

constexpr int TILE_K = 64, CONSUMER_WARPS = TILE_M / 16;

struct Task {
  Corner corner;
  int first_step, steps;
  int cut_tile, piece;  // The tile's number among those that are cut, or -1.
};

struct Schedule {
  int m, n, steps, tasks, whole, pieces;

  template <class Visit>
  __device__ __forceinline__ void for_each_task(Visit visit) const {
    const int rank = blockIdx.x % CLUSTER;
    for (int index = blockIdx.x / CLUSTER; index < tasks; index += gridDim.x / CLUSTER) {
      Task task = {{}, 0, steps, -1, 0};
      int tile = index;
      if (CUT && index >= whole) {
        tile = whole + (index - whole) / pieces;
        task.cut_tile = (tile - whole) * CLUSTER + rank, task.piece = (index - whole) % pieces;
        task.first_step = steps * task.piece / pieces;
        task.steps = steps * (task.piece + 1) / pieces - task.first_step;
      }
      task.corner = tile_corner<CLUSTER * TILE_M, TILE_N>(tile, m, n);
      task.corner.top += rank * TILE_M;
      visit(task);
    }
  }

  // Whether this warp is to store its rows, and so now has their complete sums. The order of addition is fixed.
  // `arrivals` are zeros between launches.
  __device__ __forceinline__ bool complete(const Task& task, int warp, float (&sums)[TILE_N / 2],
                                           float4* partial_sums, unsigned* arrivals) const {
    if (task.cut_tile < 0) return true;
    if (task.corner.top + 16 * warp >= m) return false;
    constexpr int QUADS = TILE_N / 8, PIECES_AT_ONCE = TILE_N == 64 ? 4 : 1;
    const int strip = task.cut_tile * CONSUMER_WARPS + warp, lane = threadIdx.x % 32;
    float4* quads = partial_sums + strip * pieces * QUADS * 32 + lane;
#pragma unroll
    for (int i = 0; i < QUADS; ++i)
      __stcg(quads + (task.piece * QUADS + i) * 32, {sums[4 * i], sums[4 * i + 1], sums[4 * i + 2], sums[4 * i + 3]});
    __threadfence();
    __syncwarp();
    if (!__any_sync(~0u, lane == 0 && atomicInc(arrivals + strip, pieces - 1) == pieces - 1)) return false;
    __threadfence();
#pragma unroll
    for (float& sum : sums) sum = 0;
#pragma unroll PIECES_AT_ONCE
    for (int piece = 0; piece < pieces; ++piece)
#pragma unroll
      for (int i = 0; i < QUADS; ++i) {
        const float4 quad = __ldcg(quads + (piece * QUADS + i) * 32);
        sums[4 * i] += quad.x, sums[4 * i + 1] += quad.y, sums[4 * i + 2] += quad.z, sums[4 * i + 3] += quad.w;
      }
    return true;
  }
};
