// The kernels that surround a timed call.
// targets: sm_70 sm_75 sm_87 sm_90a

__device__ __forceinline__ unsigned long long nanoseconds() {
  unsigned long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

// In pinned host memory.
struct Gate {
  unsigned long long opened, expired, waited;
};

// Holds the stream until the host has queued the whole call, which keeps Python's launch gaps out of the
// time. A call that synchronises would wait for ever, so the gate gives up and reports its ticket.
extern "C" __global__ void warpboard_gate(volatile Gate* gate, unsigned long long ticket,
                                          unsigned long long patience) {
  const unsigned long long start = nanoseconds();
  while (gate->opened < ticket) {
    const unsigned long long waited = nanoseconds() - start;
    if (waited > patience) {
      gate->expired = ticket;
      gate->waited = waited;
      return;
    }
  }
}

extern "C" __global__ void warpboard_end() {}

// Evicts by reading: writing would leave dirty lines for the timed call to write back.
extern "C" __global__ void warpboard_evict(uint4* zeros, unsigned count) {
  unsigned seen = 0;
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    const uint4 words = zeros[i];
    seen |= words.x | words.y | words.z | words.w;
  }
  if (seen) zeros[0].x = seen;
}
