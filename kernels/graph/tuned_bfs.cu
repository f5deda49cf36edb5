// targets: sm_70 sm_75 sm_87 sm_90a
// A whole direction-optimising BFS (Beamer et al., 2012) in one cooperative kernel.
//
// Small frontiers push from a queue. Large ones pull: an unvisited vertex takes any neighbour that was
// visited before this level, since that neighbour can only be in the frontier. In-arcs are sorted hubs first,
// and the first of each vertex is kept in a dense array, so that most vertices never read their list.
#include "frontier.cuh"

// Pull when the frontier has 1/PULL_SHARE of all arcs, and while it has 1/STAY_SHARE of the unvisited
// vertices.
constexpr int PULL_SHARE = 16;
constexpr int STAY_SHARE = 32;
// A frontier with 1/SURGE_SHARE of all arcs that grew SURGE_GROWTH times is followed by a pull, so needs no
// queue.
constexpr int SURGE_SHARE = 2048;
constexpr int SURGE_GROWTH = 8;
// Bitmap words whose first probes are in flight together.
constexpr int PULL_WORDS = 8;
// In-arcs that a lane probes alone before the warp takes over.
constexpr int SOLO_ARCS = 32;

enum Count { FOUND, UNVISITED };

union WarpScratch {
  int held[32 * BATCH];
  struct {
    unsigned found[32];
    unsigned short undecided[32 * PULL_WORDS + 32];
  } pull;
};

struct InArcs {
  const int* offsets;
  const int* sources;  // padded for whole 16-byte loads
  const int* first;    // inverted where there is no second
};

// A visited in-neighbour of each lane's vertex, past the first, or -1. A vertex of -1 is none.
__device__ inline int visited_source(InArcs in, const unsigned* visited, int vertex) {
  int begin = 0, end = 0, parent = -1;
  if (vertex >= 0) begin = __ldg(in.offsets + vertex) + 1, end = __ldg(in.offsets + vertex + 1);
  int arc = begin & ~3;
  for (const int stop = min(end, arc + SOLO_ARCS); arc < stop && parent < 0; arc += 8) {
    const int4 low = __ldg((const int4*)(in.sources + arc));
    const int4 high = arc + 4 < end ? __ldg((const int4*)(in.sources + arc + 4)) : low;
    const int sources[8] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
#pragma unroll
    for (int k = 0; k < 8; k++)
      if (arc + k >= begin && arc + k < end && has(visited, sources[k])) parent = sources[k];
  }
  for (unsigned left = __ballot_sync(ALL_LANES, parent < 0 && arc < end); left; left &= left - 1) {
    const int asker = __ffs(left) - 1, stop = __shfl_sync(ALL_LANES, end, asker);
    for (int from = __shfl_sync(ALL_LANES, arc, asker); from < stop; from += 32 * BATCH) {
      int hit = -1;
#pragma unroll
      for (int k = 0; k < BATCH; k++) {
        const int own = from + 32 * k + lane_id(), source = own < stop ? __ldg(in.sources + own) : -1;
        if (source >= 0 && has(visited, source)) hit = source;
      }
      if (const unsigned hitters = __ballot_sync(ALL_LANES, hit >= 0)) {
        hit = __shfl_sync(ALL_LANES, hit, __ffs(hitters) - 1);
        if (lane_id() == asker) parent = hit;
        break;
      }
    }
  }
  return parent;
}

// One level from `visited` into `next`.
__device__ inline void pull(InArcs in, const unsigned* visited, unsigned* next, int words, int* parents,
                            WarpScratch& scratch, const Steps& steps) {
  unsigned* found = scratch.pull.found;
  unsigned short* undecided = scratch.pull.undecided;
  const int span = words >= 32 * warp_count() ? 32 : PULL_WORDS;
  unsigned found_count = 0, open_count = 0;
  for (int chunk = warp_rank() * span; chunk < words; chunk += warp_count() * span) {
    const unsigned open = lane_id() < span ? ~visited[chunk + lane_id()] : 0;
    const unsigned open_words = __ballot_sync(ALL_LANES, open);
    const int base = 32 * chunk;
    int waiting = 0;
    found[lane_id()] = 0;
    __syncwarp();
    for (int word = 0; word < span; word += PULL_WORDS) {
      if (open_words >> word & ((1u << PULL_WORDS) - 1)) {
        int first[PULL_WORDS];
        unsigned asking = 0, hits = 0;
#pragma unroll
        for (int k = 0; k < PULL_WORDS; k++) {
          const bool asks = __shfl_sync(ALL_LANES, open, word + k) >> lane_id() & 1;
          first[k] = asks ? __ldg(in.first + base + 32 * (word + k) + lane_id()) : -1;
          asking |= asks << k;
        }
#pragma unroll
        for (int k = 0; k < PULL_WORDS; k++)
          if (asking >> k & 1) hits |= has(visited, max(first[k], ~first[k])) << k;
#pragma unroll
        for (int k = 0; k < PULL_WORDS; k++) {
          const int own = 32 * (word + k) + lane_id();
          const bool hit = hits >> k & 1, goes_on = !hit && first[k] >= 0;
          if (hit) parents[base + own] = max(first[k], ~first[k]);
          const unsigned hitters = __ballot_sync(ALL_LANES, hit), others = __ballot_sync(ALL_LANES, goes_on);
          if (lane_id() == 0) found[word + k] = hitters;
          if (goes_on) undecided[waiting + lanes_before(others)] = own;
          waiting += __popc(others);
        }
        __syncwarp();
      }
      while (waiting >= (word + PULL_WORDS < span ? 32 : 1)) {
        const int taken = min(waiting, 32);
        waiting -= taken;
        const int own = lane_id() < taken ? undecided[waiting + lane_id()] : -1;
        const int parent = visited_source(in, visited, own < 0 ? -1 : base + own);
        if (parent >= 0) {
          parents[base + own] = parent;
          atomicOr(&found[own >> 5], bit_of(own));
        }
        __syncwarp();
      }
    }
    if (lane_id() < span) next[chunk + lane_id()] = ~open | found[lane_id()];
    found_count += __popc(found[lane_id()]);
    open_count += __popc(open & ~found[lane_id()]);
  }
  steps.add(FOUND, found_count);
  steps.add(UNVISITED, open_count);
}

// `isolated` marks the vertices without arcs and the padding. `words` is a multiple of 32, and `parents` has
// 32 entries for each. `bitmaps`, `starts` and `entries` hold two of their kind each.
extern "C" __global__ void __launch_bounds__(THREADS, 1)
    tuned_bfs(int root, int words, int arc_count, const int* offsets, const int* targets,
              const int* in_offsets, const int* sources, const int* first_sources, const unsigned* isolated,
              unsigned* bitmaps, int* starts, int2* entries, Control* control, int* parents) {
  __shared__ WarpScratch scratches[WARPS];
  WarpScratch& scratch = scratches[warp_id()];
  const InArcs in{in_offsets, sources, first_sources};
  const auto arcs_of = [=](int vertex) {
    return make_int2(__ldg(offsets + vertex), __ldg(offsets + vertex + 1));
  };
  const auto queue = [=](int side) { return Queue{starts + side * 32 * words, entries + side * 32 * words}; };
  const int thread = blockIdx.x * THREADS + threadIdx.x, threads = gridDim.x * THREADS;
  unsigned *visited = bitmaps, *other = bitmaps + words;
  Steps steps(control);

  const int2 root_arcs = arcs_of(root);
  for (int word = thread; word < words; word += threads)
    visited[word] = isolated[word] | (word == root >> 5 ? bit_of(root) : 0);
  for (int four = thread; four < 8 * words; four += threads) {
    ((int4*)parents)[four] = make_int4(-1, -1, -1, -1);
    if (four == root >> 2) parents[root] = root;
  }
  if (thread == 0) starts[0] = 0, entries[0] = make_int2(root, root_arcs.x);
  steps.finish();

  Tally frontier{1ull << 32 | unsigned(root_arcs.y - root_arcs.x)};
  for (int side = 0, earlier_arcs = 0; frontier.arcs(); side ^= 1) {
    if (frontier.arcs() <= arc_count / PULL_SHARE) {
      const bool surge =
          frontier.arcs() > arc_count / SURGE_SHARE && frontier.arcs() / SURGE_GROWTH > earlier_arcs;
      Appender appender(queue(side ^ 1), steps.queued(), scratch.held, arcs_of);
      for_each_arc(queue(side), frontier, [&](const int* owners, const int* arcs) {
        int target[BATCH];
        bool fresh[BATCH];
#pragma unroll
        for (int k = 0; k < BATCH; k++) target[k] = arcs[k] < 0 ? -1 : __ldcs(targets + arcs[k]);
#pragma unroll
        for (int k = 0; k < BATCH; k++) fresh[k] = target[k] >= 0 && !(surge && has(visited, target[k]));
#pragma unroll
        for (int k = 0; k < BATCH; k++)
          fresh[k] = fresh[k] && !(atomicOr(&visited[target[k] >> 5], bit_of(target[k])) & bit_of(target[k]));
#pragma unroll
        for (int k = 0; k < BATCH; k++) {
          if (fresh[k]) parents[target[k]] = owners[k];
          if (!surge) appender.add(fresh[k], target[k]);
        }
      });
      appender.flush();
      earlier_arcs = frontier.arcs();
      frontier = steps.finish();
      if (!surge) continue;
    }

    Tally level;
    do {
      pull(in, visited, other, words, parents, scratch, steps);
      level = steps.finish();
      unsigned* latest = other;
      other = visited, visited = latest;
      if (!level.counts[FOUND] || !level.counts[UNVISITED]) return;
    } while (level.counts[FOUND] > level.counts[UNVISITED] / STAY_SHARE);

    Appender appender(queue(side ^ 1), steps.queued(), scratch.held, arcs_of);
    for (int word = 32 * warp_rank() + lane_id(); word < words; word += 32 * warp_count())
      for (unsigned bits = visited[word] & ~other[word]; __any_sync(ALL_LANES, bits); bits &= bits - 1)
        appender.add(bits, 32 * word + __ffs(bits) - 1);
    appender.flush();
    frontier = steps.finish();
    earlier_arcs = frontier.arcs();
  }
}
