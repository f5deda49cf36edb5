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

struct Product {
  const Line *__restrict__ rows, *__restrict__ columns;
  float* __restrict__ c;
  bool* __restrict__ doubted;
  int m, n, k;

  // Stores two neighbours in a row of C, from the sums of high x high (all of it, and its last step) and of
  // the cross products.
  //
  // A line that loses bits adds at most k 2^-36 2^15 to an entry's error. That is harmless, 2^-22 of |A||B|,
  // if |A||B| reaches 2k. Each of the three sums is a lower bound of |A||B|, and they hardly ever cancel all at
  // once. An entry that none of them vouches for is doubted, and so is one that met an infinity or a NaN.
  __device__ __forceinline__ void store_pair(int row, int column, const float* total, const float* cross,
                                             const float* latest) const {
    const Line a = rows[min(row, m - 1)];
    float pair[2];
    bool vouched = true;
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      const Line b = columns[min(column + i, n - 1)];
      const float sum = total[i] + cross[i] / LOW_SCALE;
      const float witness = fmaxf(fmaxf(fabsf(total[i]), fabsf(latest[i])), fabsf(cross[i]) / 2);
      vouched &= column + i >= n || (witness >= 2.f * k * (a.loses_bits + b.loses_bits) && !isnan(sum));
      pair[i] = ldexpf(sum, a.exponent() + b.exponent());
    }
    if (row >= m || column >= n) return;
    if (!vouched) doubted[row / DOUBTED_TILE * ((n + DOUBTED_TILE - 1) / DOUBTED_TILE) + column / DOUBTED_TILE] = true;
    float* to = c + size_t(row) * n + column;
    if (n % 2 == 0) {
      *reinterpret_cast<float2*>(to) = {pair[0], pair[1]};
    } else {
      to[0] = pair[0];
      if (column + 1 < n) to[1] = pair[1];
    }
  }
};
