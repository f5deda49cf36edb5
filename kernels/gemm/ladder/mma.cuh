// The warp's matrix instructions. HALF_SUMS chooses FP16 accumulation.
#pragma once
#include <cuda_fp16.h>

// Four 8 by 8 matrices, whose 32 rows the lanes point at.
template <bool TRANSPOSE>
__device__ __forceinline__ void ldmatrix(unsigned (&to)[4], const half* row) {
  const unsigned address = __cvta_generic_to_shared(row);
  if (TRANSPOSE)
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) : "r"(address) : "memory");
  else
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) : "r"(address) : "memory");
}

// 16 by 8 sums. A lane holds a pair of neighbours in row lane / 4, and another eight rows below.
struct Sums {
#if HALF_SUMS
  unsigned held[2];
  __device__ float2 pair(int i) const { return __half22float2(reinterpret_cast<const half2&>(held[i])); }
#define MMA(SHAPE, A, B, ...)                                                                    \
  asm("mma.sync.aligned." SHAPE ".row.col.f16.f16.f16.f16 {%0,%1}, " A ", " B ", {%0,%1};"       \
      : "+r"(held[0]), "+r"(held[1]) : __VA_ARGS__)
#define MMA_K16(...) MMA("m16n8k16", "{%2,%3,%4,%5}", "{%6,%7}", __VA_ARGS__)
#define MMA_K8(...) MMA("m16n8k8", "{%2,%3}", "{%4}", __VA_ARGS__)
#else
  float held[4];
  __device__ float2 pair(int i) const { return {held[2 * i], held[2 * i + 1]}; }
#define MMA(SHAPE, A, B, ...)                                                                           \
  asm("mma.sync.aligned." SHAPE ".row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, " A ", " B ", {%0,%1,%2,%3};"  \
      : "+f"(held[0]), "+f"(held[1]), "+f"(held[2]), "+f"(held[3]) : __VA_ARGS__)
#define MMA_K16(...) MMA("m16n8k16", "{%4,%5,%6,%7}", "{%8,%9}", __VA_ARGS__)
#define MMA_K8(...) MMA("m16n8k8", "{%4,%5}", "{%6}", __VA_ARGS__)
#endif

  // Adds the product of 16 by 16 of A and 16 by 8 of B. Turing takes it in two halves.
  __device__ __forceinline__ void add(const unsigned* a, const unsigned* b) {
#if __CUDA_ARCH__ >= 800
    MMA_K16("r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#else
    MMA_K8("r"(a[0]), "r"(a[1]), "r"(b[0]));
    MMA_K8("r"(a[2]), "r"(a[3]), "r"(b[1]));
#endif
  }
};
