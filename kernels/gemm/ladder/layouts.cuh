// Where the entry (row, column) of a tile lies in shared memory, in halves.
#pragma once
#include "block_tile.cuh"

template <int COLUMNS>
struct RowMajor {
  __device__ static unsigned offset(unsigned row, unsigned column) { return row * COLUMNS + column; }
};

// Chunks change places within a row, by XOR with its number. The same chunk of eight consecutive rows then
// covers all 32 banks, which are 64 halves wide. Shorter rows share a turn of the banks, and so a number.
template <int COLUMNS>
struct Swizzled {
  static constexpr unsigned ROWS_PER_TURN = COLUMNS < 64 ? 64 / COLUMNS : 1;

  __device__ static unsigned offset(unsigned row, unsigned column) {
    return row * COLUMNS + (column ^ row % 8 / ROWS_PER_TURN * CHUNK);
  }
};
