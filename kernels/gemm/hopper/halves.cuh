// FP32 matrices as two FP16 planes: x 2^-exponent = high + low / 2^11, with an exponent for each row of A
// and each column of B that brings its largest entry just under 2^15.
#pragma once

constexpr int HIGH = 0, LOW = 1;
constexpr float LOW_SCALE = 2048;
// Scaled entries below this lose bits to FP16's range, and are off by up to 2^-36.
constexpr float SMALLEST_WHOLE = 0x1p-13f;
// The side of the tiles of C that register_tiled.cu computes again when they are doubted.
constexpr int DOUBTED_TILE = 128;

// A row of A or a column of B.
struct alignas(8) Line {
  unsigned largest_bits;
  int loses_bits;

  __device__ int exponent() const { return max(int(largest_bits >> 23) - 14, 0) - 127; }
  __device__ float scale() const { return __int_as_float((127 - exponent()) << 23); }
};

// A lower bound of an entry of |A||B|, from its sum of cross products and any part of its sum of high x high.
__device__ __forceinline__ float witness(float cross, float part) { return fmaxf(fabsf(cross) / 2, fabsf(part)); }

struct Product {
  const Line *__restrict__ rows, *__restrict__ columns;
  float* __restrict__ c;
  bool* __restrict__ doubted;
  int m, n, k;

  // Scales back and stores a warp's 16 rows of sums, which lie in the tensor cores' order.
  //
  // A line that loses bits adds at most k 2^-36 2^15 to an entry's error. That is harmless, 2^-22 of |A||B|,
  // if |A||B| reaches 2k. The sum and its witness are lower bounds of that, and hardly ever cancel together.
  // An entry that neither vouches for is doubted, and so is one that met an infinity or a NaN.
  template <int COLUMNS>
  __device__ __forceinline__ void store(int top, int left, const float* sums, const float* witnesses) const {
    const int row = top + threadIdx.x % 32 / 4, first_column = left + threadIdx.x % 4 * 2;
    const Line a[2] = {rows[min(row, m - 1)], rows[min(row + 8, m - 1)]};
    bool vouched = true;
#pragma unroll
    for (int j = 0; j < COLUMNS / 8; ++j) {
      const int column = first_column + 8 * j;
      const Line b[2] = {columns[min(column, n - 1)], columns[min(column + 1, n - 1)]};
#pragma unroll
      for (int down = 0; down < 2; ++down) {
        float pair[2];
        bool inside[2];
#pragma unroll
        for (int across = 0; across < 2; ++across) {
          const int i = 4 * j + 2 * down + across;
          const float enough = 2.f * k * (a[down].loses_bits + b[across].loses_bits);
          inside[across] = row + 8 * down < m && column + across < n;
          vouched &= !inside[across] | (fmaxf(fabsf(sums[i]), witnesses[i]) >= enough && !isnan(sums[i]));
          pair[across] = ldexpf(sums[i], a[down].exponent() + b[across].exponent());
        }
        float* to = c + size_t(row + 8 * down) * n + column;
        if (n % 2 == 0) {
          if (inside[0]) *reinterpret_cast<float2*>(to) = {pair[0], pair[1]};
        } else {
          if (inside[0]) to[0] = pair[0];
          if (inside[1]) to[1] = pair[1];
        }
      }
    }
    if (!vouched) doubted[top / DOUBTED_TILE * ((n + DOUBTED_TILE - 1) / DOUBTED_TILE) + left / DOUBTED_TILE] = true;
  }
};
