#pragma once

#include <cstdint>

#include <plesio/options.hpp>

#include "core/job.hpp"

namespace plesio::detail {

enum class Pass : std::uint8_t {
  count,  ///< Write each row's length.
  fill,   ///< Write each row's length, and as many of its entries as fit.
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

  /// Checks each position of `own`, and finds its cell. Clears the totals and the counts.
  virtual void locate(Job const& job) = 0;

  /// Groups particles by cell, in no particular order within a cell.
  virtual void bin(Job const& job) = 0;

  /// Orders each cell by index, and writes the points and tiles.
  virtual void pack(Job const& job) = 0;

  /// Finds the pairs. A binned search needs `bin` and `pack`; both need `locate`.
  virtual void search(Job const& job, Algorithm algorithm, Pass pass) = 0;

  /// Whether a count can take notes. If they fit, the fill's searches do nothing, and this fills.
  [[nodiscard]] virtual bool takes_notes() const { return false; }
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
