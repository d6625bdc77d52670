#pragma once

// What kernels find wrong with their input. They cannot throw, so they record it for the host.

#include <climits>
#include <cstdint>

#include <plesio/detail/host_device.hpp>

namespace plesio::detail::rules {

enum class InputError : std::uint8_t {
  none,
  position,
  type,
  radius,
  active,
  special,
  /// A particle has a size that the build was not planned for. Planning again mends that.
  outgrown,
  /// A system's box does not suit the cutoff.
  box,
  /// The views of `write_edges` are shorter than the list that a graph has rebuilt.
  edges,
  /// Without a cutoff: a row's nearest need shifts, or are too far away to be searched for.
  images,
  remote,
  /// Their distances are beyond `widest_distance`, or below its inverse.
  scale,
};
inline constexpr int input_error_count = 12;

/// Its square, and that of its inverse, are normal doubles.
inline constexpr double widest_distance = 1e150;

/// One error, and the particle, query or system that has it.
struct FirstError {
  InputError error = InputError::none;
  bool is_query = false;
  int index = INT_MAX;

  [[nodiscard]] PLESIO_FUNCTION bool any() const { return error != InputError::none; }

  /// As one number, in which zero is no error.
  [[nodiscard]] PLESIO_FUNCTION int code() const {
    return 2 * static_cast<int>(error) + static_cast<int>(is_query);
  }
  PLESIO_FUNCTION static FirstError from_code(int code, int index) {
    return {static_cast<InputError>(code / 2), code % 2 != 0, index};
  }
};

/// The lowest index with each error. All bytes are zero while there is none.
class InputErrors {
 public:
  /// `Atomics` has a static `max(address, value)`.
  template <class Atomics>
  PLESIO_FUNCTION void record(FirstError const& found) {
    Atomics::max(reversed_ + found.code(), INT_MAX - found.index);
  }

  /// The first bad box, or else the first bad particle, or else the first outgrown radius.
  [[nodiscard]] PLESIO_FUNCTION FirstError first() const {
    FirstError bad;
    FirstError outgrown;
    for (int code = 0; code < 2 * input_error_count; ++code) {
      if (reversed_[code] == 0) continue;
      FirstError const found = FirstError::from_code(code, INT_MAX - reversed_[code]);
      if (found.error == InputError::box) return found;
      FirstError& kept = found.error == InputError::outgrown ? outgrown : bad;
      if (found.index < kept.index) kept = found;
    }
    return bad.any() ? bad : outgrown;
  }

 private:
  int reversed_[2 * input_error_count];
};

}  // namespace plesio::detail::rules
