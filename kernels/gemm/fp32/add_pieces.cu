// Adds up the products of the pieces that K was cut into, always in the same order.
// targets: sm_70 sm_75 sm_87 sm_90a

extern "C" __global__ void add_pieces(const float* __restrict__ pieces, int count, float* __restrict__ c, int size) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= size) return;
  float sum = 0;
#pragma unroll 16
  for (int piece = 0; piece < count; ++piece) sum += pieces[size_t(piece) * size + i];
  c[i] = sum;
}
