#pragma once

// The kernels of `Anchors`. The first has a thread for each particle and query.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/list/listed_rows.hpp>

namespace plesio::detail::portable {

struct VisitAnchors {
  ListedRows listed;
  bool drops;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    int const particles = listed.positions[1].size;
    int const set = n < particles ? 1 : 0;
    auto const i = static_cast<int>(n < particles ? n : n - particles);
    ImageFinder const images = listed.box_of(i);
    Vector const now = images.fractions(set == 1 ? listed.positions[1](i) : listed.positions[0](i));
    Vector& anchor = listed.anchors.of[1][n];
    if (drops) {
      anchor = now;
      if (n == 0) *listed.anchors.any_far = 0;
      return;
    }
    Vector const moved = images.translation(now - anchor);
    if (4 * dot(moved, moved) >= images.unique_below && *listed.anchors.any_far == 0)
      *listed.anchors.any_far = 1;
  }
};

struct UndoWraps {
  ListedRows listed;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    if (!listed.anchors.matter()) return;
    Rows const& rows = listed.rows;
    ListedRow<> const row(listed, static_cast<int>(i));
    for (int k = 0; k < rows.counts[i]; ++k) {
      int const entry = rows.indices[rows.at(i, k)];
      rows.store(rows.at(i, k), entry, row.shift(rows.at(i, k), index_of(entry)));
    }
  }
};

}  // namespace plesio::detail::portable
