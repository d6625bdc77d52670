#pragma once

#include <cstdint>

#include <plesio/options.hpp>

#include "search/cell_grid.hpp"

namespace plesio::detail {

enum class Pass : std::uint8_t {
  count,  ///< Write each row's length.
  fill,   ///< Write each row's length, and as many of its entries as fit.
};

/// How far binning goes. Each includes the ones before.
enum class Depth : std::uint8_t {
  locate,  ///< Check each position, and find its cell. Clear the totals and the counts.
  group,   ///< Group particles by cell, in no particular order within a cell.
  pack,    ///< Order each cell by index, and write the points and tiles.
};

/// False for a search that is held back, and for a fill that the count has shown not to fit.
PLESIO_FUNCTION bool may_run(Job const& job, Pass pass) {
  return !job.is_held_back() &&
         (pass == Pass::count || job.rows.can_fill(job.status->totals.pairs));
}

/// The steps of a build, as one family of kernels carries them out. They may run asynchronously,
/// in the order of the calls. They leave out a particle whose position is invalid.
class Steps {
 public:
  Steps() = default;
  Steps(Steps const&) = delete;
  Steps& operator=(Steps const&) = delete;
  virtual ~Steps() = default;

  /// Sorts `own` into its cells.
  virtual void bin(Job const& job, Depth depth) = 0;

  /// Finds the pairs. A binned search needs `Depth::pack`.
  virtual void search(Job const& job, Algorithm algorithm, Pass pass) = 0;

  /// Whether a binned count takes notes. If they fit, `expand_notes` fills, and neither the fill's
  /// searches nor `finish_table` do anything. If not, it is the other way round.
  [[nodiscard]] virtual bool takes_notes(Job const& /*job*/) const { return false; }
  virtual void expand_notes(Job const& /*job*/) {}

  /// Adds up the row lengths, and writes the offsets of a CSR list.
  virtual void tally(Job const& job) = 0;

  /// Brings a filled padded table into its final form.
  virtual void finish_table(Job const& job) = 0;

  /// Waits for the steps so far.
  virtual Status status(Job const& job) = 0;

  /// The most particles for which all pairs is the faster algorithm.
  [[nodiscard]] virtual int all_pairs_limit() const = 0;
};

}  // namespace plesio::detail
