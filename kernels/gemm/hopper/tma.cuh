// The tensor memory accelerator, and the barriers that it reports to. Addresses are in shared memory.
#pragma once

struct alignas(64) TensorMap {
  unsigned long long opaque[16];
};

__device__ __forceinline__ void barrier_init(unsigned barrier, int arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

__device__ __forceinline__ void barrier_expect(unsigned barrier, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes) : "memory");
}

__device__ __forceinline__ void barrier_arrive(unsigned barrier) {
  asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}

// Arrives at the same barrier in another block of the cluster.
__device__ __forceinline__ void barrier_arrive_at(unsigned barrier, int rank) {
  asm volatile("{ .reg .b32 remote; mapa.shared::cluster.u32 remote, %0, %1;"
               "mbarrier.arrive.shared::cluster.b64 _, [remote]; }" ::"r"(barrier), "r"(rank) : "memory");
}

__device__ __forceinline__ void barrier_wait(unsigned barrier, unsigned parity) {
  asm volatile("{ .reg .pred done; AGAIN: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;"
               "@!done bra AGAIN; }" ::"r"(barrier), "r"(parity) : "memory");
}

// Orders this thread's own accesses to shared memory before those of TMA.
__device__ __forceinline__ void tma_fence() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

__device__ __forceinline__ void tma_prefetch_map(const TensorMap& map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

// What lies outside the matrix arrives as zeros. One read of L2 fills the same place, and signals the same
// barrier, in BLOCKS blocks of the cluster.
template <int BLOCKS = 1>
__device__ __forceinline__ void tma_load(unsigned to, const TensorMap& map, int plane, int row, int column,
                                         unsigned barrier) {
#define TMA_LOAD(MULTICAST, RANKS)                                                                             \
  asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes" MULTICAST         \
               " [%0], [%1, {%2, %3, %4}], [%5]" RANKS ";" ::"r"(to), "l"(&map), "r"(column), "r"(row),        \
               "r"(plane), "r"(barrier), "h"(short((1 << BLOCKS) - 1)) : "memory")
  if (BLOCKS > 1) TMA_LOAD(".multicast::cluster", ", %6");
  else TMA_LOAD("", "");
}

// What lies outside the matrix is dropped.
__device__ __forceinline__ void tma_store(const TensorMap& map, int row, int column, unsigned from) {
  asm volatile("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, 0}], [%3];"
               "cp.async.bulk.commit_group;" ::"l"(&map), "r"(column), "r"(row), "r"(from) : "memory");
}

// Waits until this thread's stores have left shared memory.
__device__ __forceinline__ void tma_wait_for_stores() {
  asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
}
