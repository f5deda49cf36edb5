// Sample sort (Frazer and McKellar, 1970): a few partitions by sampled splitters, then a finish in shared memory.
// targets: sm_70 sm_75 sm_87 sm_90a
// build: VALUE=double THREADS=512 BLOCKS_PER_SM=2 LEAF_ITEMS=15 TILE_ITEMS=14 SAMPLE_ITEMS=15 CELLS=8192 BIN_VECTORS=3
// build: VALUE=int THREADS=256 BLOCKS_PER_SM=2 LEAF_ITEMS=15 TILE_ITEMS=14 SAMPLE_ITEMS=15 CELLS=2048 BIN_VECTORS=3
#include "leaves.cuh"
#include "partition.cuh"
