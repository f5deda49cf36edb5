// Maps values of type VALUE, one to one, to unsigned keys in NumPy's order.
#pragma once
#include "../../common/scan.cuh"

template <typename T> struct Encoding;
template <> struct Encoding<int> { using Bits = u32; static constexpr int FRACTION = 0; };
template <> struct Encoding<float> { using Bits = u32; static constexpr int FRACTION = 23; };
template <> struct Encoding<i64> { using Bits = u64; static constexpr int FRACTION = 0; };
template <> struct Encoding<double> { using Bits = u64; static constexpr int FRACTION = 52; };

// Input and output hold a value's own `Bits`; everything between holds keys.
using Bits = Encoding<VALUE>::Bits;
using Key = Bits;

constexpr int KEY_BITS = 8 * sizeof(Key);
constexpr Key LAST_KEY = ~Key(0);
constexpr Key SIGN = Key(1) << (KEY_BITS - 1);
// Flipping bits puts NaNs with a sign before -inf. Subtracting their number wraps them round to the end.
constexpr Key NEGATIVE_NANS = (Key(1) << Encoding<VALUE>::FRACTION) - 1;

__device__ __forceinline__ Key flips(Bits bits) { return NEGATIVE_NANS ? SIGN | -(bits >> (KEY_BITS - 1)) : SIGN; }
__device__ __forceinline__ Key key_of(Bits bits) { return (bits ^ flips(bits)) - NEGATIVE_NANS; }

__device__ __forceinline__ Bits bits_of(Key key) {
  key += NEGATIVE_NANS;
  return key ^ flips(~key);
}

__device__ __forceinline__ int bit_width(Key key) { return 64 - __clzll(key); }
