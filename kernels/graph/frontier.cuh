// What a search needs to run as one cooperative kernel: a barrier that carries totals, and a queue of
// vertices whose arcs are dealt evenly to all warps, whatever their degrees.
#pragma once

#include "../common/scan.cuh"

constexpr int THREADS = 1024;
constexpr int WARPS = THREADS / 32;
// Independent loads that each lane keeps in flight.
constexpr int BATCH = 4;

__device__ inline int lanes_before(unsigned mask) { return __popc(mask & lanes_below()); }
__device__ inline int warp_count() { return gridDim.x * WARPS; }
// Consecutive ranks lie in different blocks, so that a small frontier still uses many SMs.
__device__ inline int warp_rank() { return warp_id() * gridDim.x + blockIdx.x; }
__device__ inline unsigned bit_of(int vertex) { return 1u << (vertex & 31); }
__device__ inline bool has(const unsigned* bitmap, int vertex) {
  return bitmap[vertex >> 5] & bit_of(vertex);
}

// The totals of one step. `counts` are sums. `minima` hold inverted bits, so that zero means none.
struct __align__(32) Tally {
  u64 queued;  // vertices << 32 | arcs
  unsigned counts[2];
  unsigned minima[2];

  __device__ int vertices() const { return queued >> 32; }
  __device__ int arcs() const { return unsigned(queued); }
  __device__ float minimum(int which) const { return __uint_as_float(min(~minima[which], 0x7f800000u)); }
};

// Zero before the first launch; a search leaves it ready for the next.
struct Control {
  Tally tallies[3];
  __align__(128) unsigned arrivals;
};

class Steps {
  Control* control;
  int slot = 0;

  __device__ static Tally& of_block() {
    __shared__ Tally tally;
    return tally;
  }

 public:
  // The first step adds nothing to its tally, which still holds the last search's.
  __device__ Steps(Control* control) : control(control) {
    if (threadIdx.x == 0) of_block() = Tally{};
  }

  __device__ u64* queued() const { return &control->tallies[slot].queued; }

  __device__ void add(int which, unsigned amount) const {
    amount = warp_sum(amount);
    if (lane_id() == 0 && amount) atomicAdd(&of_block().counts[which], amount);
  }

  __device__ void lower(int which, float value) const {
    for (int reach = 16; reach; reach /= 2) value = fminf(value, __shfl_xor_sync(ALL_LANES, value, reach));
    if (lane_id() == 0 && __float_as_uint(value) < 0x7f800000u)
      atomicMax(&of_block().minima[which], ~__float_as_uint(value));
  }

  // Waits for the whole grid. Three tallies take turns: one is filled, one read and one cleared.
  __device__ Tally finish() {
    __shared__ Tally total;
    Tally* tally = &control->tallies[slot];
    slot = (slot + 1) % 3;
    __syncthreads();
    if (threadIdx.x == 0) {
      for (int which = 0; which < 2; which++) {
        if (of_block().counts[which]) atomicAdd(&tally->counts[which], of_block().counts[which]);
        if (of_block().minima[which]) atomicMax(&tally->minima[which], of_block().minima[which]);
      }
      of_block() = Tally{};
      if (blockIdx.x == 0) control->tallies[slot] = Tally{};
      __threadfence();
      // The shares add up to 2^31, so the last arrival flips the top bit and nothing needs a reset.
      unsigned before = atomicAdd(&control->arrivals, blockIdx.x ? 1 : 0x80000001u - gridDim.x);
      while (!((*(volatile unsigned*)&control->arrivals ^ before) >> 31)) {
      }
      __threadfence();
      total = *tally;
    }
    __syncthreads();
    return total;
  }
};

// Entry i owns the places from starts[i] to starts[i + 1] among the frontier's arcs.
struct Queue {
  int* starts;
  int2* entries;  // the vertex, and its first arc less its start
};

// Gathers a warp's vertices in shared memory and appends them to a queue with one atomic, which reserves both
// entries and places: the prefix sum comes for free. `arcs_of(vertex)` gives the range of arcs to visit.
template <class ArcsOf>
class Appender {
  Queue queue;
  u64* queued;
  int* held;
  ArcsOf arcs_of;
  int count = 0;

 public:
  static constexpr int CAPACITY = 32 * BATCH;

  __device__ Appender(Queue queue, u64* queued, int* held, ArcsOf arcs_of)
      : queue(queue), queued(queued), held(held), arcs_of(arcs_of) {}

  __device__ void add(bool wanted, int vertex) {
    unsigned takers = __ballot_sync(ALL_LANES, wanted);
    if (wanted) held[count + lanes_before(takers)] = vertex;
    count += __popc(takers);
    if (count > CAPACITY - 32) flush();
  }

  __device__ void flush() {
    if (!count) return;
    __syncwarp();
    int vertex[BATCH];
    int2 arcs[BATCH];
    u64 own = 0;
#pragma unroll
    for (int k = 0; k < BATCH; k++) {
      vertex[k] = held[32 * k + lane_id()];
      arcs[k] = 32 * k + lane_id() < count ? arcs_of(vertex[k]) : make_int2(0, 0);
    }
#pragma unroll
    for (int k = 0; k < BATCH; k++)
      if (arcs[k].y > arcs[k].x) own += 1ull << 32 | unsigned(arcs[k].y - arcs[k].x);
    const u64 through = warp_inclusive_sum(own);
    u64 next = __shfl_sync(ALL_LANES, lane_id() == 31 ? atomicAdd(queued, through) : 0, 31) + through - own;
#pragma unroll
    for (int k = 0; k < BATCH; k++)
      if (arcs[k].y > arcs[k].x) {
        queue.starts[next >> 32] = int(next);
        queue.entries[next >> 32] = make_int2(vertex[k], arcs[k].x - int(next));
        next += 1ull << 32 | unsigned(arcs[k].y - arcs[k].x);
      }
    count = 0;
    __syncwarp();
  }
};

// The last entry that starts at or before `place`, or one shortly before it.
__device__ inline int entry_near(const int* starts, int entries, int place) {
  int low = 0;
  while (entries > 8) {
    int stride = (entries + 31) / 32;
    int probe = lane_id() * stride;
    int passed =
        (__popc(__ballot_sync(ALL_LANES, probe < entries && starts[low + probe] <= place)) - 1) * stride;
    low += passed;
    entries = min(stride, entries - passed);
  }
  return low;
}

// Calls `visit(owners, arcs)` in all lanes, with BATCH arcs each; an arc of -1 is none.
template <class Visit>
__device__ void for_each_arc(Queue queue, const Tally& size, Visit visit) {
  const unsigned total = size.arcs(), share = (total + 32 * warp_count() - 1) / (32 * warp_count()) * 32;
  unsigned place = warp_rank() * share;
  if (place >= total) return;
  const unsigned stop = min(total, place + share);
  // A window is 31 entries; the last lane only tells where they end.
  for (int window = entry_near(queue.starts, size.vertices(), place); place < stop; window += 31) {
    const bool real = window + lane_id() < size.vertices();
    const unsigned start = real ? queue.starts[window + lane_id()] : total;
    const int2 entry = real ? queue.entries[window + lane_id()] : make_int2(0, 0);
    const unsigned end = min(stop, __shfl_sync(ALL_LANES, start, 31));
    for (; place < end; place += 32 * BATCH) {
      int owners[BATCH], arcs[BATCH];
#pragma unroll
      for (int k = 0; k < BATCH; k++) {
        const unsigned own = place + 32 * k + lane_id();
        int holder = 0;
#pragma unroll
        for (int reach = 16; reach; reach /= 2)
          if (__shfl_sync(ALL_LANES, start, holder + reach) <= own) holder += reach;
        owners[k] = __shfl_sync(ALL_LANES, entry.x, holder);
        const int arc = __shfl_sync(ALL_LANES, entry.y, holder) + own;
        arcs[k] = own < end ? arc : -1;
      }
      visit(owners, arcs);
    }
    place = end;
  }
}
