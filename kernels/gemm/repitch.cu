// Copies an FP16 matrix between arrays whose rows differ in length.
// targets: sm_70 sm_75 sm_87 sm_90a

constexpr int PER_THREAD = 8;

// A block takes a piece of one row. Neither side need be aligned, so the accesses are narrow, but many at once.
extern "C" __global__ void repitch(const short* __restrict__ from, int from_pitch, short* __restrict__ to,
                                   int to_pitch, int columns) {
  from += size_t(blockIdx.x) * from_pitch, to += size_t(blockIdx.x) * to_pitch;
  const int first = blockIdx.y * blockDim.x * PER_THREAD + threadIdx.x;
  short held[PER_THREAD];
#pragma unroll
  for (int i = 0; i < PER_THREAD; ++i) held[i] = from[min(first + i * int(blockDim.x), columns - 1)];
#pragma unroll
  for (int i = 0; i < PER_THREAD; ++i)
    if (first + i * blockDim.x < columns) to[first + i * blockDim.x] = held[i];
}
