// The order in which blocks take the tiles of the output.
#pragma once

constexpr int BAND_ROWS = 2048;

struct Corner {
  int top, left;
};

// Tiles are taken a column at a time within bands of rows, so that those in progress form a square and share
// their inputs in L2. Every other band runs backwards, and starts on the columns that are still there.
template <int ROWS, int COLUMNS>
__device__ __forceinline__ Corner tile_corner(unsigned index, unsigned m, unsigned n) {
  constexpr unsigned TALL = BAND_ROWS / ROWS;
  const unsigned down = (m + ROWS - 1) / ROWS, across = (n + COLUMNS - 1) / COLUMNS;
  const unsigned band = index / (TALL * across), place = index % (TALL * across);
  const unsigned height = min(TALL, down - band * TALL), column = place / height;
  return {int(band * TALL + place % height) * ROWS, int(band % 2 ? across - 1 - column : column) * COLUMNS};
}
