// targets: sm_70 sm_75 sm_87 sm_90a
// One BFS level or Bellman-Ford sweep over the vertices from `start` to `end`, each reading its in-arcs.
// A thread, a warp or a block takes each vertex. Whoever changes a vertex writes `stamp` to `changed`.
#include "../common/scan.cuh"

#define SWEEP(State)                                                                               \
  int start, int end, int stamp, const int *__restrict__ offsets, const int *__restrict__ sources, \
      const float *__restrict__ weights, const State *before, State *after, int *parents, int *changed

__device__ inline u32 thread_rank() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline u32 thread_count() { return gridDim.x * blockDim.x; }

// The state of a BFS is whether a vertex was visited. A visited neighbour of one that was not is in the
// frontier.
extern "C" __global__ void bfs_thread(SWEEP(u8)) {
  for (u32 vertex = start + thread_rank(); vertex < end; vertex += thread_count()) {
    int parent = -1;
    const bool visited = before[vertex];
    if (!visited)
      for (int arc = offsets[vertex], stop = offsets[vertex + 1]; arc < stop && parent < 0; arc++)
        if (before[sources[arc]]) parent = sources[arc];
    after[vertex] = visited || parent >= 0;
    if (parent >= 0) parents[vertex] = parent, *changed = stamp;
  }
}

// The warp votes on whether to stop after each lane has read ARCS_PER_VOTE arcs.
template <int ARCS_PER_VOTE>
__device__ void bfs_by_warps(SWEEP(u8)) {
  for (u32 vertex = start + thread_rank() / WARP_SIZE; vertex < end; vertex += thread_count() / WARP_SIZE) {
    int parent = -1;
    u32 finders = 0;
    const bool visited = before[vertex];
    if (!visited)
      for (int from = offsets[vertex], stop = offsets[vertex + 1]; from < stop && !finders;
           from += ARCS_PER_VOTE * WARP_SIZE) {
#pragma unroll
        for (int k = 0; k < ARCS_PER_VOTE; k++) {
          const int arc = from + k * WARP_SIZE + lane_id();
          if (arc < stop && before[sources[arc]]) parent = sources[arc];
        }
        finders = __ballot_sync(ALL_LANES, parent >= 0);
      }
    if (lane_id() == 0) after[vertex] = visited || finders;
    if (lane_id() + 1 == __ffs(finders)) parents[vertex] = parent, *changed = stamp;
  }
}

extern "C" __global__ void bfs_warp(SWEEP(u8)) {
  bfs_by_warps<1>(start, end, stamp, offsets, sources, weights, before, after, parents, changed);
}

extern "C" __global__ void bfs_sync_warp(SWEEP(u8)) {
  bfs_by_warps<8>(start, end, stamp, offsets, sources, weights, before, after, parents, changed);
}

// A distance's bits above the parent that offers it: the least offer is the nearest.
typedef u64 Offer;

__device__ inline Offer least_of_warp(Offer offer) {
  for (int reach = WARP_SIZE / 2; reach; reach /= 2)
    offer = min(offer, __shfl_xor_sync(ALL_LANES, offer, reach));
  return offer;
}

// Teams of `size` threads share each vertex's arcs, and `least_of_team` gives their first thread the best
// offer. `before` and `after` may be one array.
template <class Reduce>
__device__ void sssp_by_teams(int size, Reduce least_of_team, SWEEP(float)) {
  const int member = threadIdx.x % size;
  for (u32 vertex = start + thread_rank() / size; vertex < end; vertex += thread_count() / size) {
    Offer best = ~0ull;
    for (int arc = offsets[vertex] + member, stop = offsets[vertex + 1]; arc < stop; arc += size)
      best = min(best, Offer(__float_as_uint(before[sources[arc]] + weights[arc])) << 32 | sources[arc]);
    best = least_of_team(best);
    if (member) continue;
    const u32 held = __float_as_uint(before[vertex]), offered = best >> 32;
    after[vertex] = __uint_as_float(min(held, offered));
    if (offered < held) parents[vertex] = int(best), *changed = stamp;
  }
}

extern "C" __global__ void sssp_thread(SWEEP(float)) {
  const auto own = [](Offer offer) { return offer; };
  sssp_by_teams(1, own, start, end, stamp, offsets, sources, weights, before, after, parents, changed);
}

extern "C" __global__ void sssp_warp(SWEEP(float)) {
  const auto least = [](Offer offer) { return least_of_warp(offer); };
  sssp_by_teams(WARP_SIZE, least, start, end, stamp, offsets, sources, weights, before, after, parents,
                changed);
}

extern "C" __global__ void sssp_block(SWEEP(float)) {
  __shared__ Offer of_warps[WARP_SIZE];
  const auto least = [&](Offer offer) {
    offer = least_of_warp(offer);
    if (lane_id() == 0) of_warps[warp_id()] = offer;
    __syncthreads();
    if (warp_id() == 0)
      offer = least_of_warp(lane_id() < blockDim.x / WARP_SIZE ? of_warps[lane_id()] : ~0ull);
    __syncthreads();
    return offer;
  };
  sssp_by_teams(blockDim.x, least, start, end, stamp, offsets, sources, weights, before, after, parents,
                changed);
}

// One top-down BFS level. The frontier is `queue` from `start` to `end`; a warp takes each of its vertices.
extern "C" __global__ void bfs_push(int start, int end, const int* __restrict__ offsets,
                                    const int* __restrict__ targets, int* queue, int* length, int* parents) {
  for (u32 entry = start + thread_rank() / WARP_SIZE; entry < end; entry += thread_count() / WARP_SIZE) {
    const int vertex = queue[entry];
    for (int arc = offsets[vertex] + lane_id(), stop = offsets[vertex + 1]; arc < stop; arc += WARP_SIZE) {
      const int target = targets[arc];
      if (parents[target] < 0 && atomicCAS(parents + target, -1, vertex) < 0)
        queue[atomicAdd(length, 1)] = target;
    }
  }
}
