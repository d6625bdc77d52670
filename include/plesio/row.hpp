#pragma once

#include <cstddef>

#include <plesio/detail/host_device.hpp>

namespace plesio {

/// The bonds of one row, as the passes of `by_bond` get them.
template <class Bond>
class Bonds {
 public:
  /// \cond
  PLESIO_FUNCTION Bonds(void* first, int stride, int size)
      : first_(static_cast<char*>(first)), stride_(stride), size_(size) {}
  /// \endcond

  /// In lanes, that of the longest row. The other rows end in bonds that are all zero.
  [[nodiscard]] PLESIO_FUNCTION int size() const { return size_; }

  /// You may change it, to keep a value for a later walk.
  PLESIO_FUNCTION Bond& operator[](int k) const {
    return *reinterpret_cast<Bond*>(first_ + std::ptrdiff_t{k} * stride_);
  }

 private:
  char* first_;
  int stride_;
  int size_;
};

/// The pairs of one particle that are within their cutoff, as `sum_rows` hands them over. A `Bond`
/// is what your function has made of a pair, or else the `Pair` itself.
template <class Bond, class Sum>
class Row : public Bonds<Bond> {
 public:
  /// \cond
  struct Item {
    Bond bond;
    Sum sum;
  };

  PLESIO_FUNCTION Row(Item* items, int size)
      : Bonds<Bond>(items, sizeof(Item), size), items_(items) {}
  /// \endcond

  /// What the row gives neighbor `k`. It starts at zero.
  [[nodiscard]] PLESIO_FUNCTION Sum& on(int k) const { return items_[k].sum; }

 private:
  Item* items_;
};

}  // namespace plesio
