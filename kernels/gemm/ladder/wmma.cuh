// The 16 by 16 by 16 WMMA instructions, in PTX: <mma.h> needs headers that NVRTC's packages do not bring.
#pragma once
#include <cuda_fp16.h>

#define EIGHT(KIND, x) KIND(x[0]), KIND(x[1]), KIND(x[2]), KIND(x[3]), KIND(x[4]), KIND(x[5]), KIND(x[6]), KIND(x[7])
#define FOUR(KIND, x) KIND(x[0]), KIND(x[1]), KIND(x[2]), KIND(x[3])
#define WMMA_LOAD(SIDE)                                                                                  \
  asm volatile("wmma.load." SIDE ".sync.aligned.row.m16n16k16.shared.f16 {%0,%1,%2,%3,%4,%5,%6,%7}, [%8], %9;" \
               : EIGHT("=r", held) : "l"(__cvta_generic_to_shared(corner)), "r"(pitch) : "memory")

struct Factor {
  unsigned held[8];

  __device__ __forceinline__ void load_a(const half* corner, int pitch) { WMMA_LOAD("a"); }
  __device__ __forceinline__ void load_b(const half* corner, int pitch) { WMMA_LOAD("b"); }
};

#if HALF_SUMS
struct Square {
  using Sum = half;
  unsigned held[4];

  __device__ __forceinline__ void add(const Factor& a, const Factor& b) {
    asm("wmma.mma.sync.aligned.row.row.m16n16k16.f16.f16 {%0,%1,%2,%3}, {%4,%5,%6,%7,%8,%9,%10,%11},"
        "{%12,%13,%14,%15,%16,%17,%18,%19}, {%0,%1,%2,%3};"
        : FOUR("+r", held) : EIGHT("r", a.held), EIGHT("r", b.held));
  }

  __device__ __forceinline__ void store(Sum* to) const {
    asm volatile("wmma.store.d.sync.aligned.row.m16n16k16.shared.f16 [%4], {%0,%1,%2,%3}, 16;"
                 ::FOUR("r", held), "l"(__cvta_generic_to_shared(to)) : "memory");
  }
};
#else
struct Square {
  using Sum = float;
  float held[8];

  __device__ __forceinline__ void add(const Factor& a, const Factor& b) {
    asm("wmma.mma.sync.aligned.row.row.m16n16k16.f32.f32 {%0,%1,%2,%3,%4,%5,%6,%7},"
        "{%8,%9,%10,%11,%12,%13,%14,%15}, {%16,%17,%18,%19,%20,%21,%22,%23}, {%0,%1,%2,%3,%4,%5,%6,%7};"
        : EIGHT("+f", held) : EIGHT("r", a.held), EIGHT("r", b.held));
  }

  __device__ __forceinline__ void store(Sum* to) const {
    asm volatile("wmma.store.d.sync.aligned.row.m16n16k16.shared.f32 [%8], {%0,%1,%2,%3,%4,%5,%6,%7}, 16;"
                 ::EIGHT("f", held), "l"(__cvta_generic_to_shared(to)) : "memory");
  }
};
#endif
