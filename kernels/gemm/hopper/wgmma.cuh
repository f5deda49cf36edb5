// The warpgroup's asynchronous matrix product, on tiles that TMA wrote with its 128-byte swizzle.
#pragma once

// A swizzled tile is made of groups of eight 128-byte lines. `leading_bytes` lie between B's 64-column boxes.
__device__ __forceinline__ unsigned long long describe_tile(unsigned address, unsigned leading_bytes) {
  constexpr unsigned long long GROUP_BYTES = 1024, SWIZZLE_128 = 1;
  return SWIZZLE_128 << 62 | GROUP_BYTES / 16 << 32 | (leading_bytes / 16 << 16 | (address & 0x3FFFF) / 16);
}

__device__ __forceinline__ void wgmma_begin() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
__device__ __forceinline__ void wgmma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

template <int PENDING>
__device__ __forceinline__ void wgmma_wait() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory");
}

// Keeps the compiler from moving a use of the sums ahead of the wait that completes them.
template <int COUNT>
__device__ __forceinline__ void settle(float (&sums)[COUNT]) {
#pragma unroll
  for (int i = 0; i < COUNT; ++i) asm volatile("" : "+f"(sums[i])::"memory");
}

#define NAMES_32 \
  "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15" \
  ",%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define NAMES_64 NAMES_32 \
  ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47" \
  ",%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define NAMES_96 NAMES_64 \
  ",%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79" \
  ",%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95"
#define NAMES_128 NAMES_96 \
  ",%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111" \
  ",%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"
#define SUMS_4(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define SUMS_32 SUMS_16(0), SUMS_16(16)
#define SUMS_64 SUMS_32, SUMS_16(32), SUMS_16(48)
#define SUMS_96 SUMS_64, SUMS_16(64), SUMS_16(80)
#define SUMS_128 SUMS_96, SUMS_16(96), SUMS_16(112)

// sums = (keep ? sums : 0) + a b, 64 by N by 16. The last flag transposes B, which is row-major.
#define DEFINE_WGMMA(N, COUNT, A_AND_B, KEEP)                                                                   \
  __device__ __forceinline__ void wgmma(float (&sums)[COUNT], unsigned long long a, unsigned long long b,       \
                                        bool keep) {                                                            \
    asm volatile("{ .reg .pred keep; setp.ne.b32 keep, " KEEP ", 0;"                                            \
                 "wgmma.mma_async.sync.aligned.m64n" #N "k16.f32.f16.f16 {" NAMES_##COUNT "}, " A_AND_B         \
                 ", keep, 1, 1, 0, 1; }"                                                                        \
                 : SUMS_##COUNT                                                                                 \
                 : "l"(a), "l"(b), "r"(int(keep)));                                                             \
  }
DEFINE_WGMMA(64, 32, "%32, %33", "%34")
DEFINE_WGMMA(128, 64, "%64, %65", "%66")
DEFINE_WGMMA(192, 96, "%96, %97", "%98")
DEFINE_WGMMA(256, 128, "%128, %129", "%130")
