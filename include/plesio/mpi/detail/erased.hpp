#pragma once

// A domain and the caller's fields with their types erased, so that the library holds all packing
// kernels.

#include <cstdint>
#include <functional>
#include <memory>
#include <type_traits>
#include <vector>

#include <plesio/detail/input/erased.hpp>
#include <plesio/detail/no_copy.hpp>
#include <plesio/detail/number.hpp>
#include <plesio/mpi/options.hpp>

namespace plesio::detail {

/// A view of rank 1 to 3. Its row is `extents[0]` by `extents[1]` elements.
struct FieldRows {
  void* data = nullptr;
  std::int64_t rows = 0;
  /// In elements.
  std::int64_t strides[3]{};
  std::int64_t extents[2]{1, 1};
  int element_bytes = 0;
  /// 8, 4 or 1: the largest of these that an element's alignment allows it to be copied in.
  int word_bytes = 0;
  Number number = Number::none;

  [[nodiscard]] std::int64_t row_bytes() const { return extents[0] * extents[1] * element_bytes; }
};

/// A field that travels with the particles.
struct FieldRef {
  FieldRows field;
  /// Keeps the memory alive.
  std::shared_ptr<void const> owner;
  /// Replaces the caller's view by an uninitialized one of so many rows. Only for calls that grow.
  std::function<FieldRef(std::int64_t)> replace;
};

/// What a `Domain` is to the library. The calls are the domain's.
class DomainState : NoCopy {
 public:
  using Fields = std::vector<FieldRef>;
  enum class Direction : std::uint8_t { forward, reverse };

  DomainState(Box const& whole, plesio::mpi::DomainOptions const& wanted)
      : box(whole), options(wanted) {}
  virtual ~DomainState() = default;

  virtual void migrate(int count, Fields fields) = 0;
  virtual void balance(int count, FieldRef const& positions, Reals const& weights) = 0;
  virtual void find_ghosts(Reals const& radii, double reach, Fields fields) = 0;
  virtual void begin(Direction direction, bool has_positions, Fields fields) = 0;
  /// Between the two, it lets the messages move on.
  virtual void poll() = 0;
  virtual void end(Direction direction) = 0;

  Box box;
  plesio::mpi::DomainOptions options;
  int owned = 0;
  int ghosts = 0;
};

}  // namespace plesio::detail
