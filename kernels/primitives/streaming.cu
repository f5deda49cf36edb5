// The reductions and the elementwise pass: one launch each. Arrays start on a 16-byte boundary.
// targets: sm_70 sm_75 sm_87 sm_90a
// build: VALUE=double THREADS=1024 LOADS=2 WIDTH=2
// build: VALUE=float THREADS=1024 LOADS=2 WIDTH=4
// build: VALUE=int THREADS=1024 LOADS=2 WIDTH=1
// build: VALUE=i64 THREADS=1024 LOADS=2 WIDTH=2
#include "../common/scan.cuh"

using Value = VALUE;

constexpr int TILE = THREADS * LOADS;
constexpr bool IS_INTEGER = Value(0.5) == 0;
constexpr Value THRESHOLD = 5;

struct alignas(WIDTH * sizeof(Value)) Vector {
  Value values[WIDTH];
};

// The sum modulo 2^64, and the sum of the upper halves. Together they give an int64 sum exactly.
struct WideSum {
  u64 wrapped;
  i64 upper;
  __device__ WideSum operator+(WideSum other) const { return {wrapped + other.wrapped, upper + other.upper}; }
};

__device__ __forceinline__ double widen(double value) { return value; }
__device__ __forceinline__ i64 widen(int value) { return value; }
__device__ __forceinline__ WideSum widen(i64 value) { return {u64(value), value >> 32}; }

struct Sum {
  using Result = decltype(widen(Value()));
  static __device__ Result none() { return {}; }
  static __device__ Result of(Value value) { return widen(value); }
  static __device__ Result join(Result a, Result b) { return a + b; }
};

struct CountIf {
  using Result = i64;
  static __device__ Result none() { return 0; }
  static __device__ Result of(Value value) { return value > THRESHOLD; }
  static __device__ Result join(Result a, Result b) { return a + b; }
};

struct Max {
  using Result = Value;
  static __device__ Result none() {
    return IS_INTEGER ? Value(i64(~0ull << (8 * sizeof(Value) - 1))) : Value(__int_as_float(0xff800000));
  }
  static __device__ Result of(Value value) { return value; }
  static __device__ Result join(Result a, Result b) { return a > b || a != a ? a : b; }  // NaN wins, as in NumPy.
};

template <typename T>
__device__ __forceinline__ T exchange(T value, int lanes) {
  return __shfl_xor_sync(ALL_LANES, value, lanes);
}

__device__ __forceinline__ WideSum exchange(WideSum value, int lanes) {
  return {exchange(value.wrapped, lanes), exchange(value.upper, lanes)};
}

// Thread 0 gets the result. Two calls need a barrier between them.
template <typename Reduction, typename Result>
__device__ __forceinline__ Result join_block(Result own) {
  constexpr int WARPS = THREADS / WARP_SIZE;
  __shared__ Result warps[WARPS];
#pragma unroll
  for (int lanes = WARP_SIZE / 2; lanes; lanes /= 2) own = Reduction::join(own, exchange(own, lanes));
  if (lane_id() == 0) warps[warp_id()] = own;
  __syncthreads();
  own = warps[lane_id() % WARPS];
#pragma unroll
  for (int lanes = WARPS / 2; lanes; lanes /= 2) own = Reduction::join(own, exchange(own, lanes));
  return own;
}

// The last block to finish joins the blocks' results in a fixed order, and leaves `finished` at zero again.
template <typename Reduction, typename Result>
__device__ __forceinline__ void reduce(const Value* __restrict__ in, u64 n, Result* out, Result* partials,
                                       u32* finished) {
  const Vector* vectors = (const Vector*)in;
  const u64 count = n / WIDTH;
  Result own = Reduction::none();
  const auto add = [&](const Vector& vector) {
#pragma unroll
    for (int i = 0; i < WIDTH; ++i) own = Reduction::join(own, Reduction::of(vector.values[i]));
  };
  const bool has_tail = blockIdx.x == 0 && threadIdx.x < n % WIDTH;
  const Value tail = has_tail ? in[count * WIDTH + threadIdx.x] : 0;
  for (u64 at = u64(blockIdx.x) * TILE + threadIdx.x; at < count; at += u64(gridDim.x) * TILE) {
    Vector loaded[LOADS] = {};
#pragma unroll
    for (int i = 0; i < LOADS; ++i)
      if (at + i * THREADS < count) loaded[i] = vectors[at + i * THREADS];
#pragma unroll
    for (int i = 0; i < LOADS; ++i)
      if (at + i * THREADS < count) add(loaded[i]);
  }
  if (has_tail) own = Reduction::join(own, Reduction::of(tail));
  own = join_block<Reduction>(own);

  if (gridDim.x > 1) {
    bool is_last = false;
    if (threadIdx.x == 0) {
      partials[blockIdx.x] = own;
      __threadfence();
      is_last = atomicInc(finished, gridDim.x - 1) == gridDim.x - 1;
      if (is_last) __threadfence();
    }
    if (!__syncthreads_or(is_last)) return;
    own = Reduction::none();
    for (u32 block = threadIdx.x; block < gridDim.x; block += THREADS) own = Reduction::join(own, partials[block]);
    own = join_block<Reduction>(own);
  }
  if (threadIdx.x == 0) *out = own;
}

#define REDUCTION(name, Reduction)                                                                            \
  extern "C" __global__ void __launch_bounds__(THREADS)                                                       \
      name(const Value* __restrict__ in, u64 n, Reduction::Result* out, Reduction::Result* partials, u32* finished) { \
    reduce<Reduction>(in, n, out, partials, finished);                                                        \
  }

REDUCTION(reduce_sum, Sum)
REDUCTION(reduce_count_if, CountIf)
REDUCTION(reduce_max, Max)

// Integers wrap round, and their division rounds down, as in NumPy.
__device__ __forceinline__ Value transformed(Value x) {
  if (!IS_INTEGER) return x * x + x / 3;
  const Value third = x / 3;
  return Value(u64(x) * u64(x) + u64(third - (3 * third > x)));
}

extern "C" __global__ void __launch_bounds__(THREADS)
    transform(const Value* __restrict__ in, u64 n, Value* __restrict__ out) {
  const u64 first = u64(blockIdx.x) * TILE + threadIdx.x, count = n / WIDTH;
  Vector loaded[LOADS] = {};
#pragma unroll
  for (int i = 0; i < LOADS; ++i)
    if (first + i * THREADS < count) loaded[i] = ((const Vector*)in)[first + i * THREADS];
#pragma unroll
  for (int i = 0; i < LOADS; ++i) {
    if (first + i * THREADS >= count) break;
#pragma unroll
    for (Value& value : loaded[i].values) value = transformed(value);
    ((Vector*)out)[first + i * THREADS] = loaded[i];
  }
  if (first < n % WIDTH) out[count * WIDTH + first] = transformed(in[count * WIDTH + first]);
}
