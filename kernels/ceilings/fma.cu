// Nothing but fused multiply-adds, in enough independent chains to hide their latency.
// targets: sm_70 sm_75 sm_87 sm_90a
// build: REAL=float CHAINS=8 STEPS=16384
// build: REAL=double CHAINS=8 STEPS=4096

extern "C" __global__ void chains(const REAL* starts, REAL* sums, REAL scale, REAL shift) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  REAL values[CHAINS];
  for (int chain = 0; chain < CHAINS; ++chain) values[chain] = starts[thread] + chain;
#pragma unroll 64
  for (int step = 0; step < STEPS; ++step) {
    for (int chain = 0; chain < CHAINS; ++chain) values[chain] = values[chain] * scale + shift;
  }
  REAL sum = 0;
  for (int chain = 0; chain < CHAINS; ++chain) sum += values[chain];
  sums[thread] = sum;
}
