// targets: sm_70 sm_75 sm_87 sm_90a
// Shortest paths in one cooperative kernel: a sliding window of distances, over arcs sorted lightest first.
//
// Each round queues the changed vertices inside the window and pushes along their arcs. Once the search has
// reached the dense part of the graph it pushes light arcs only, which gives most vertices their final
// distance. One pull then makes up for the arcs left out: if no vertex nearer than `skipped` left any out, a
// vertex at distance d need only read its in-arcs lighter than d - skipped. What pulls change is pushed in
// full.
#include "frontier.cuh"

// A vertex with this many arcs is in the dense part, and so is the search after 1/DENSE_SHARE of all arcs.
constexpr int HUB_DEGREE = 256;
constexpr int DENSE_SHARE = 4096;
// The window doubles after a round of fewer arcs per thread than FEW_ARCS, and halves above MANY_ARCS.
constexpr int FEW_ARCS = 1;
constexpr int MANY_ARCS = 4;
// In-arcs that a lane pulls alone before the rest are dealt to all warps.
constexpr int SOLO_ARCS = 16;
// A pull is repeated while pushing its changes would take this many times the arcs that it read.
constexpr int PULL_AGAIN = 2;

enum Count { CHANGED_ARCS, PULLED_ARCS };
enum Minimum { NEAREST_PENDING, NEAREST_SKIPPED };

struct __align__(8) Arc {
  int vertex;
  float weight;
};

// A label is the distance's bits above the parent, so that both change at once.
__device__ inline u64 label_of(float distance, int parent) {
  return u64(__float_as_uint(distance)) << 32 | unsigned(parent);
}
__device__ inline float distance_of(u64 label) { return __uint_as_float(label >> 32); }
__device__ inline float infinity() { return __uint_as_float(0x7f800000u); }

// Relaxes the queue's arcs, from their owners or, when pulling, towards them.
template <bool PULLING>
__device__ void relax(Queue queue, const Tally& size, const Arc* graph, u64* labels, unsigned* pending,
                      const Steps& steps) {
  float nearest = infinity();
  for_each_arc(queue, size, [&](const int* owners, const int* arcs) {
    int from[BATCH], to[BATCH];
    float offer[BATCH];
    u64 held[BATCH], seen[BATCH];
#pragma unroll
    for (int k = 0; k < BATCH; k++) {
      const int2 arc = arcs[k] < 0 ? make_int2(0, 0) : __ldcs((const int2*)graph + arcs[k]);
      from[k] = PULLING ? arc.x : owners[k];
      to[k] = PULLING ? owners[k] : arc.x;
      offer[k] = __int_as_float(arc.y);
    }
#pragma unroll
    for (int k = 0; k < BATCH; k++) {
      held[k] = arcs[k] < 0 ? 0 : __ldcg(labels + to[k]);
      offer[k] += arcs[k] < 0 ? 0 : distance_of(__ldcg(labels + from[k]));
    }
    // Not atomicMin: a tie must keep its parent, or arcs of weight zero could close a cycle.
#pragma unroll
    for (int k = 0; k < BATCH; k++)
      if (offer[k] < distance_of(held[k]))
        seen[k] = atomicCAS(labels + to[k], held[k], label_of(offer[k], from[k]));
#pragma unroll
    for (int k = 0; k < BATCH; k++) {
      while (offer[k] < distance_of(held[k]) && seen[k] != held[k]) {
        held[k] = seen[k];
        if (offer[k] < distance_of(held[k]))
          seen[k] = atomicCAS(labels + to[k], held[k], label_of(offer[k], from[k]));
      }
      if (offer[k] < distance_of(held[k])) {
        atomicOr(&pending[to[k] >> 5], bit_of(to[k]));
        nearest = fminf(nearest, offer[k]);
      }
    }
  });
  steps.lower(NEAREST_PENDING, nearest);
}

// Moves the pending vertices up to distance `limit` to the appender. Returns the nearest that this lane left.
template <class Appender>
__device__ float take_pending(unsigned* pending, int words, const u64* labels, float limit,
                              Appender& appender) {
  float nearest = infinity();
  for (int word = 32 * warp_rank() + lane_id(); word < words; word += 32 * warp_count()) {
    unsigned bits = pending[word], left = bits;
    const bool any = bits;
    while (__any_sync(ALL_LANES, bits)) {
      int vertex[BATCH];
      float distance[BATCH];
#pragma unroll
      for (int k = 0; k < BATCH; k++, bits &= bits - 1) {
        vertex[k] = 32 * word + __ffs(bits) - 1;
        distance[k] = bits ? distance_of(labels[vertex[k]]) : infinity();
      }
#pragma unroll
      for (int k = 0; k < BATCH; k++) {
        const bool near = distance[k] <= limit;
        if (near)
          left &= ~bit_of(vertex[k]);
        else
          nearest = fminf(nearest, distance[k]);
        appender.add(near, vertex[k]);
      }
    }
    if (any) pending[word] = left;
  }
  appender.flush();
  return nearest;
}

// Pulls the first in-arcs of every vertex, and queues the others that could still shorten its distance.
__device__ inline void pull_lightest(const int* offsets, const Arc* arcs, int words, float skipped,
                                     u64* labels, unsigned* pending, Queue queue, int* held,
                                     const Steps& steps) {
  Appender appender(queue, steps.queued(), held, [=](int vertex) {
    const float distance = distance_of(labels[vertex]);
    const int begin = offsets[vertex] + SOLO_ARCS;
    int low = begin;
    for (int high = offsets[vertex + 1]; low < high;) {
      const int middle = low + (high - low) / 2;
      if (skipped + arcs[middle].weight < distance)
        low = middle + 1;
      else
        high = middle;
    }
    return make_int2(begin, low);
  });
  float nearest = infinity();
  unsigned changed_arcs = 0, pulled_arcs = 0;
  for (int word = warp_rank(); word < words; word += warp_count()) {
    const int vertex = 32 * word + lane_id(), begin = offsets[vertex], end = offsets[vertex + 1];
    float best = distance_of(labels[vertex]);
    int parent = -1;
    bool hopeful = begin < end;
    for (int first = begin; hopeful && first < begin + SOLO_ARCS; first += BATCH) {
      Arc arc[BATCH];
      float offer[BATCH];
#pragma unroll
      for (int k = 0; k < BATCH; k++) arc[k] = first + k < end ? arcs[first + k] : Arc{0, infinity()};
#pragma unroll
      for (int k = 0; k < BATCH; k++)
        offer[k] = skipped + arc[k].weight < best
                       ? distance_of(__ldcg(labels + arc[k].vertex)) + arc[k].weight
                       : best;
#pragma unroll
      for (int k = 0; k < BATCH; k++)
        if (offer[k] < best) best = offer[k], parent = arc[k].vertex;
      pulled_arcs += min(BATCH, end - first);
      hopeful = first + BATCH < end && skipped + arc[BATCH - 1].weight < best;
    }
    if (parent >= 0) {
      labels[vertex] = label_of(best, parent);
      nearest = fminf(nearest, best);
      changed_arcs += end - begin;
    }
    const unsigned changed = __ballot_sync(ALL_LANES, parent >= 0);
    if (lane_id() == 0) pending[word] = changed;
    appender.add(hopeful, vertex);
  }
  appender.flush();
  steps.lower(NEAREST_PENDING, nearest);
  steps.add(CHANGED_ARCS, changed_arcs);
  steps.add(PULLED_ARCS, pulled_arcs);
}

// `words` is a multiple of 32, and the offsets and labels cover 32 vertices for each. The arcs of a vertex
// before its entry in `light_ends` are light. The window is between `narrowest` and `widest` wide.
extern "C" __global__ void __launch_bounds__(THREADS, 1)
    tuned_sssp(int root, int words, int arc_count, float narrowest, float widest, const int* offsets,
               const int* light_ends, const Arc* arcs, const int* in_offsets, const Arc* in_arcs,
               unsigned* pending, int* starts, int2* entries, Control* control, u64* labels) {
  __shared__ int scratches[WARPS][32 * BATCH];
  int* held = scratches[warp_id()];
  const Queue queue{starts, entries};
  const int thread = blockIdx.x * THREADS + threadIdx.x, threads = gridDim.x * THREADS;
  Steps steps(control);

  for (int word = thread; word < words; word += threads) pending[word] = word == root >> 5 ? bit_of(root) : 0;
  for (int vertex = thread; vertex < 32 * words; vertex += threads)
    labels[vertex] = vertex == root ? label_of(0, root) : label_of(infinity(), -1);
  steps.finish();

  float nearest = 0, skipped = infinity(), window = narrowest;
  int arcs_until_dense = arc_count / DENSE_SHARE;
  for (bool pulled = false;; pulled = true) {
    while (nearest < infinity()) {
      float own_skipped = infinity();
      Appender appender(queue, steps.queued(), held, [&](int vertex) {
        const int begin = __ldg(offsets + vertex), end = __ldg(offsets + vertex + 1);
        if (pulled) return make_int2(begin, end);
        const int light_end = __ldg(light_ends + vertex);
        const float distance = distance_of(labels[vertex]);
        if (light_end == end || (arcs_until_dense > 0 && end - begin < HUB_DEGREE))
          return make_int2(begin, end);
        own_skipped = fminf(own_skipped, distance);
        return make_int2(begin, light_end);
      });
      const float limit = fminf(nearest + window, 3.4028235e38f);
      steps.lower(NEAREST_PENDING, take_pending(pending, words, labels, limit, appender));
      steps.lower(NEAREST_SKIPPED, own_skipped);
      const Tally taken = steps.finish();
      relax<false>(queue, taken, arcs, labels, pending, steps);
      nearest = fminf(taken.minimum(NEAREST_PENDING), steps.finish().minimum(NEAREST_PENDING));
      skipped = fminf(skipped, taken.minimum(NEAREST_SKIPPED));
      if (arcs_until_dense > 0) arcs_until_dense -= taken.arcs();
      if (taken.arcs() < FEW_ARCS * threads) window = fminf(2 * window, widest);
      if (taken.arcs() > MANY_ARCS * threads) window = fmaxf(window / 2, narrowest);
    }
    if (pulled || skipped == infinity()) return;
    Tally pull;
    do {
      pull_lightest(in_offsets, in_arcs, words, skipped, labels, pending, queue, held, steps);
      pull = steps.finish();
      relax<true>(queue, pull, in_arcs, labels, pending, steps);
      skipped = nearest = fminf(pull.minimum(NEAREST_PENDING), steps.finish().minimum(NEAREST_PENDING));
    } while (pull.counts[CHANGED_ARCS] / PULL_AGAIN > pull.counts[PULLED_ARCS] + pull.arcs());
  }
}
