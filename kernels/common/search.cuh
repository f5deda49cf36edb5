// Binary search.
#pragma once
#include "scan.cuh"

// How many of `count` ascending values are at most `limit`.
template <typename T>
__device__ __forceinline__ u32 count_up_to(const T* values, u32 count, T limit) {
  u32 low = 0;
  while (low < count) {
    const u32 middle = (low + count) / 2;
    if (values[middle] <= limit) low = middle + 1;
    else count = middle;
  }
  return low;
}
