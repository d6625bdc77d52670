#include <cstdint>
#include <numeric>
#include <utility>

#include <plesio/cuda/block_raking.cuh>

#include "cuda/device_array.hpp"
#include "cuda/devices.hpp"
#include "support/random.hpp"

namespace plesio::test {
namespace {

/// Composes two maps x -> a x + b, each packed into the halves of a word: associative, but not
/// commutative, so a wrong order shows.
template <class T>
struct Compose {
  static constexpr int bits = 4 * sizeof(T);
  static constexpr T low = (T{1} << bits) - 1;
  static constexpr T identity = T{1} << bits;

  __host__ __device__ T operator()(T first, T second) const {
    T const a = (second >> bits) * (first >> bits);
    T const b = (second >> bits) * (first & low) + (second & low);
    return a << bits | (b & low);
  }
};

/// Each thread writes five results, from calls that share one storage and follow each other
/// directly.
template <class T, int block_size>
__global__ void __launch_bounds__(block_size) rake(T const* values, T* results) {
  using Raking = cuda::BlockRaking<T, block_size>;
  __shared__ typename Raking::Storage storage;
  Raking raking(storage);
  T const value = values[threadIdx.x];
  T own[5];
  own[0] = raking.exclusive_scan(value, Compose<T>::identity, Compose<T>{}, own[1]);
  own[2] = raking.reduce(value, Compose<T>{});
  own[3] = raking.exclusive_sum(value, own[4]);
  own[4] += raking.sum(value);
  for (int n = 0; n < 5; ++n) results[5 * threadIdx.x + n] = own[n];
}

template <class T, int block_size>
void expect_serial_results() {
  support::Random random(block_size);
  std::vector<T> values(block_size);
  // An odd factor keeps the product from decaying to zero.
  for (T& value : values) {
    value = T(2 * random.integer(0, 30000) + 1) << Compose<T>::bits | T(random.integer(0, 60000));
  }
  T const composed =
      std::accumulate(values.begin(), values.end(), +Compose<T>::identity, Compose<T>{});
  T const total = std::accumulate(values.begin(), values.end(), T{0});
  std::vector<T> expected;
  T prefix = Compose<T>::identity;
  T sum = 0;
  for (T const value : values) {
    expected.insert(expected.end(), {prefix, composed, composed, sum, 2 * total});
    prefix = Compose<T>{}(prefix, value);
    sum += value;
  }

  DeviceArray<T> const input(values);
  DeviceArray<T> const output(std::vector<T>(expected.size(), 0));
  rake<T, block_size><<<1, block_size>>>(input.data(), output.data());
  EXPECT_TRUE(output.values() == expected) << block_size << " threads";
}

template <class T, int... sizes>
void expect_for(std::integer_sequence<int, sizes...> /*sizes*/) {
  (expect_serial_results<T, sizes>(), ...);
}

using BlockSizes = std::integer_sequence<int, 1, 2, 31, 32, 33, 62, 64, 96, 100, 128, 192, 255, 256,
                                         257, 512, 640, 1000, 1023, 1024>;

TEST_F(Gpu, RakesFourByteValuesInBlocksOfAnySize) { expect_for<std::uint32_t>(BlockSizes{}); }
TEST_F(Gpu, RakesEightByteValuesInBlocksOfAnySize) { expect_for<std::uint64_t>(BlockSizes{}); }

}  // namespace
}  // namespace plesio::test
