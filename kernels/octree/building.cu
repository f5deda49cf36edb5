// The second half of the fused build: each task's codes and nodes, then the nodes above the buckets.
// targets: sm_70 sm_75 sm_87 sm_90a
// build: TILE_ITEMS=32 SORTED_ITEMS=5 BLOCKS=3
#include "bitmap_tree.cuh"
#include "sorted_tree.cuh"

constexpr int TOP_THREADS = 1024, TOP_BUCKETS = BUCKETS / TOP_THREADS;
static_assert(sizeof(Group) <= sizeof(Bucket), "the launch gives room for a Bucket");

// A block for each task. Like CUB's scan, the look-back counts on blocks starting in order.
extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS)
    build_tasks(const uint4* __restrict__ grouped, const u16* __restrict__ starts, u32 tile_count,
                const Task* __restrict__ tasks, u64* status, Totals* __restrict__ totals,
                const uint4* __restrict__ part_bitmaps, u32* __restrict__ codes, int4* __restrict__ children,
                float4* __restrict__ cells, u16* __restrict__ masks) {
  extern __shared__ uint4 dynamic_shared[];
  const Task task = tasks[blockIdx.x];
  if (!task.size) return;
  const Tiles tiles{grouped, starts, tile_count};
  const Output output{codes, {children, cells, masks}, status, totals};
  if (task.is_group) build_by_sorting(*(Group*)dynamic_shared, task, tiles, output);
  else build_from_bitmap(*(Bucket*)dynamic_shared, task, tiles, part_bitmaps, output);
}

// One block. It leaves `totals` and `sizes` at zero again.
extern "C" __global__ void __launch_bounds__(TOP_THREADS)
    build_top(Totals* __restrict__ totals, u32* __restrict__ sizes, int4* children, float4* cells, u16* masks,
              int* code_count, int* node_count, int* root) {
  __shared__ Totals before[BUCKETS + 1];
  __shared__ Pyramid<BUCKET_LEVEL> top;
  const u32 first = threadIdx.x * TOP_BUCKETS;
  u64 own[TOP_BUCKETS + 1] = {0};
#pragma unroll
  for (int i = 0; i < TOP_BUCKETS; ++i) own[i + 1] = own[i] + totals[first + i].packed;
  Totals below;
  const u64 earlier = block_exclusive_sum<TOP_THREADS>(own[TOP_BUCKETS], below.packed);
#pragma unroll
  for (int i = 0; i < TOP_BUCKETS; ++i) {
    before[first + i] = {earlier + own[i]};
    totals[first + i] = {0};
    sizes[first + i] = 0;
  }
  if (threadIdx.x == 0) before[BUCKETS] = below;
  __syncthreads();
  const auto codes_before = [&](u32 bucket) { return before[bucket].codes(); };
  const u32 top_nodes = top.rank_by_block<TOP_THREADS>(codes_before);
  if (threadIdx.x == 0) {
    *code_count = below.codes();
    *node_count = below.nodes() + top_nodes;
    *root = top_nodes ? int(below.nodes()) : NONE;
  }
  top.store(threadIdx.x, {children, cells, masks}, 0, 0, 0, below.nodes(), codes_before,
            [&](u32 bucket) { return before[bucket].nodes(); });
}
