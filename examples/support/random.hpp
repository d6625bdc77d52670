#pragma once

#include <cstdint>
#include <random>
#include <utility>
#include <vector>

namespace plesio::support {

/// Seeded random numbers that are the same with every standard library, as its distributions are
/// not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// In [low, high).
  double real(double low, double high) {
    return low + (high - low) * (static_cast<double>(engine_() >> 11U) * 0x1p-53);
  }

  /// In [low, high].
  int integer(int low, int high) {
    return low + static_cast<int>(engine_() % static_cast<std::uint64_t>(high - low + 1));
  }

  template <class T>
  void shuffle(std::vector<T>& values) {
    for (auto n = values.size(); n > 1; --n) std::swap(values[n - 1], values[engine_() % n]);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace plesio::support
