// FP32 matrices as two FP16 planes: x 2^-exponent = high + low / 2^11, with an exponent for each row of A
// and each column of B that brings its largest entry just under 2^15.
#pragma once

constexpr int HIGH = 0, LOW = 1;
constexpr float LOW_SCALE = 2048;

__device__ __forceinline__ float power_of_two(int exponent) { return __int_as_float((exponent + 127) << 23); }

// A row of A or a column of B: the bits of its largest magnitude, whose last says instead whether some entry
// is too small for FP16 to hold whole. Such an entry is off by up to 2^-36 after scaling.
struct Line {
  unsigned bits;

  __device__ int exponent() const { return max(int(bits >> 23) - 127 - 14, -126); }
  __device__ float scale() const { return power_of_two(-exponent()); }
  __device__ bool loses_bits() const { return bits & 1; }
};
