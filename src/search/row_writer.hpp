#pragma once

#include "rules/pair_test.hpp"
#include "search/backend.hpp"
#include "search/stencil.hpp"

namespace plesio::detail {

/// Extends row `i` from `found` by the copy of `j` in `image`, if `judge` lets it, and returns the
/// row's new length.
PLESIO_FUNCTION int append_if_judged(Job const& job, Pass pass, int i, int found, int j,
                                     Shift const& image, float excess, float band) {
  auto const shift = [&] { return pair_shift(job, i, j, image); };
  int const entry = judge(job, i, j, excess, band, shift);
  if (entry == no_neighbor) return found;
  if (pass == Pass::fill && job.rows.has_column(found)) {
    job.rows.store(job.rows.at(i, found), entry, job.rules.shifts ? shift() : Shift{});
  }
  return found + 1;
}

/// The same for a plain build. The float filter may be `certain` that `j` is near.
PLESIO_FUNCTION int append_if_near(Job const& job, Pass pass, int i, int found, int j,
                                   Shift const& image, bool certain) {
  Shift const shift = pair_shift(job, i, j, image);
  if (!is_plain_pair(job, i, j, shift, certain)) return found;
  if (pass == Pass::fill && job.rows.has_column(found)) {
    job.rows.store(job.rows.at(i, found), j, shift);
  }
  return found + 1;
}

}  // namespace plesio::detail
