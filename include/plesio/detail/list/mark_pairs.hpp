#pragma once

// A predicate is the caller's code, so its kernel cannot be compiled into the library. It leaves a
// bit for each entry of a list, and the library keeps the entries whose bits are set.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/dispatch.hpp>
#include <plesio/detail/list/keep_mask.hpp>

namespace plesio::detail {

template <class List, class Predicate>
struct MarkByPredicate {
  KeepMask marks;
  List list;
  Predicate keep;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    int const i = static_cast<int>(n);
    marks.mark(i, list.count(i), [&](int first, int size) {
      std::uint32_t bits = 0;
      for (int k = 0; k < size; ++k) bits |= keep(i, list(i, first + k)) ? 1U << k : 0;
      return bits;
    });
  }
};

}  // namespace plesio::detail
