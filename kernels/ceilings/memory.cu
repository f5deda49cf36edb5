// Streams through memory 16 bytes at a time.
// targets: sm_70 sm_75 sm_87 sm_90a

extern "C" __global__ void copy(const uint4* __restrict__ source, uint4* __restrict__ target, size_t count) {
  const size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < count) target[i] = source[i];
}

// Each thread leaves the wrapped sum of the words that it read.
extern "C" __global__ void read(const uint4* __restrict__ source, unsigned* sums, size_t count) {
  const size_t thread = size_t(blockIdx.x) * blockDim.x + threadIdx.x, stride = size_t(gridDim.x) * blockDim.x;
  unsigned sum = 0;
#pragma unroll 8
  for (size_t i = thread; i < count; i += stride) {
    const uint4 words = source[i];
    sum += words.x + words.y + words.z + words.w;
  }
  sums[thread] = sum;
}

// The two below make the input and check outputs. CuPy would take seconds to compile its own.

// Fills with SplitMix64's random words, and adds them up.
extern "C" __global__ void scramble(unsigned* words, unsigned* total, size_t count) {
  unsigned sum = 0;
  for (size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x; i < count; i += size_t(gridDim.x) * blockDim.x) {
    unsigned long long bits = (i + 1) * 0x9E3779B97F4A7C15ull;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ull;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBull;
    sum += words[i] = bits ^ bits >> 31;
  }
  atomicAdd(total, sum);
}

extern "C" __global__ void differ(const unsigned* ours, const unsigned* theirs, unsigned* found, size_t count) {
  for (size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x; i < count; i += size_t(gridDim.x) * blockDim.x) {
    if (ours[i] != theirs[i]) *found = 1;
  }
}
