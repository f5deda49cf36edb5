// Turns the sums of the split products into C, and marks the tiles that FP16's range may have spoilt.
//
// A line that loses bits adds at most k 2^-36 2^15 to an entry's error. That is harmless, 2^-22 of |A||B|,
// if |A||B| reaches 2k. The entry itself is a lower bound of |A||B|, and so is a second witness, and the two
// hardly ever cancel together. An entry that neither vouches for is doubted, as is one that met an infinity.
#pragma once
#include "halves.cuh"

// The side of the tiles of C that register_tiled.cu computes again when they are doubted.
constexpr int DOUBTED_TILE = 128;

// From an entry's sum of cross products, and any part of its sum of high x high.
__device__ __forceinline__ float witness(float cross, float part) { return fmaxf(fabsf(cross) / 2, fabsf(part)); }

// `rows` and `columns` go on to the end of the last tile, as lines of zeros.
struct Product {
  const unsigned *rows, *columns;
  float* c;
  bool* doubted;
  int m, n, k;

  // A line's share of what a witness must reach. The products of a line of zeros are exact.
  __device__ float demand(Line line) const { return line.bits ? 2.f * k * line.loses_bits() : -1e30f; }

  // A warp's 16 rows of sums, in the tensor cores' order.
  template <int COLUMNS>
  __device__ __forceinline__ void store(int top, int left, const float* sums, const float* witnesses) const {
    if (top >= m || left >= n) return;
    const int row = top + threadIdx.x % 32 / 4, column = left + threadIdx.x % 4 * 2;
    const Line a[2] = {{__ldg(rows + row)}, {__ldg(rows + row + 8)}};
    float entries[COLUMNS / 2];
    bool vouched = true;
#pragma unroll
    for (int j = 0; j < COLUMNS / 8; ++j) {
      const uint2 pair = __ldg(reinterpret_cast<const uint2*>(columns + column + 8 * j));
#pragma unroll
      for (int i = 4 * j; i < 4 * j + 4; ++i) {
        const Line down = a[i / 2 % 2], across = {i % 2 ? pair.y : pair.x};
        vouched &= (fmaxf(fabsf(sums[i]), witnesses[i]) >= demand(down) + demand(across)) & !isnan(sums[i]);
        // In two steps, since the whole factor may lie beyond FP32's range when the entry does not.
        const int exponent = down.exponent() + across.exponent(), first = exponent >> 1;
        entries[i] = sums[i] * power_of_two(first) * power_of_two(exponent - first);
      }
    }
    if (!vouched) doubted[top / DOUBTED_TILE * ((n + DOUBTED_TILE - 1) / DOUBTED_TILE) + left / DOUBTED_TILE] = true;

#pragma unroll
    for (int down = 0; down < 2; ++down) {
      float* to = c + size_t(row + 8 * down) * n + column;
      const float* from = entries + 2 * down;
      const int room = row + 8 * down < m ? n - column : 0;
      if (n % 2 == 0) {
#pragma unroll
        for (int j = 0; j < COLUMNS; j += 8)
          if (j < room) *reinterpret_cast<float2*>(to + j) = {from[j / 2], from[j / 2 + 1]};
      } else {
#pragma unroll
        for (int j = 0; j < COLUMNS; ++j)
          if (j % 8 < 2 && j < room) to[j] = from[j / 8 * 4 + j % 8];
      }
    }
  }
};
