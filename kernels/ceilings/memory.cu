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
