// A kernel of known length, for comparing timers.
// targets: sm_70 sm_75 sm_87 sm_90a

extern "C" __global__ void spin(long long cycles) {
  const long long start = clock64();
  while (clock64() - start < cycles) {
  }
}
