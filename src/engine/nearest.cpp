#include "engine/nearest.hpp"

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/row_walk.hpp>

#include "kokkos/spaces.hpp"

namespace plesio::detail {
namespace {

constexpr int lanes = 8;
constexpr int word_size = Marks::word_size;

/// An entry that does not compete is infinitely far.
struct MeasureRow {
  Nearest job;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, int i) const {
    Separations::Row const vector_to(job.separations, i);
    auto const first = job.source.offsets[i];
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, job.source.counts[i]), [&](int k) {
      Vector const d = vector_to(job.source.indices[first + k], job.source.shift(first + k));
      bool const competes = !job.marked || (job.marks.word(i, k) >> (k % word_size) & 1U) != 0;
      job.squares[first + k] = competes ? dot(d, d) : HUGE_VAL;
    });
  }
};

/// The order of one row's entries: by distance, and then as in a sorted row.
class RowOrder {
 public:
  KOKKOS_FUNCTION RowOrder(Nearest const& job, int i)
      : rows_(job.source),
        first_(job.source.offsets[i]),
        squares_(job.squares + first_),
        count_(job.source.counts[i]) {}

  [[nodiscard]] KOKKOS_FUNCTION int count() const { return count_; }
  [[nodiscard]] KOKKOS_FUNCTION bool competes(int k) const { return squares_[k] < HUGE_VAL; }

  [[nodiscard]] KOKKOS_FUNCTION bool precedes(int a, int b) const {
    if (squares_[a] != squares_[b]) return squares_[a] < squares_[b];
    return entry_precedes(rows_.indices[first_ + a], rows_.shift(first_ + a),
                          rows_.indices[first_ + b], rows_.shift(first_ + b));
  }

  /// The column that exactly `rank` precede, or -1 if the row is shorter. This is a quickselect
  /// that moves nothing. In a scattered order, about 2 ln n entries lie between the bounds so far
  /// when their turn comes, and only those are ranked.
  template <class Team>
  [[nodiscard]] KOKKOS_FUNCTION int column_of_rank(Team const& team, int rank) const {
    if (rank >= count_) return -1;
    unsigned period = 1;
    while (period < static_cast<unsigned>(count_)) period *= 2;
    unsigned const step = static_cast<unsigned>(0.618 * period) | 1U;
    int below = -1;
    int above = -1;
    for (unsigned turn = 0; turn < period; ++turn) {
      auto const pivot = static_cast<int>(turn * step & (period - 1));
      if (pivot >= count_ || (below >= 0 && !precedes(below, pivot)) ||
          (above >= 0 && !precedes(pivot, above))) {
        continue;
      }
      int before = 0;
      Kokkos::parallel_reduce(
          Kokkos::ThreadVectorRange(team, count_),
          [&](int k, int& sum) { sum += static_cast<int>(precedes(k, pivot)); }, before);
      if (before == rank) return pivot;
      (before < rank ? below : above) = pivot;
    }
    return -1;
  }

 private:
  Rows const& rows_;
  std::int64_t first_;
  double const* squares_;
  int count_;
};

struct MarkNearest {
  Nearest job;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, int i) const {
    RowOrder const row(job, i);
    int const first_left_out = row.column_of_rank(team, job.wanted);
    auto const mark_word = [&](int n, int& sum) {
      std::uint32_t word = 0;
      for (int bit = 0; bit < min(+word_size, row.count() - n * word_size); ++bit) {
        int const k = n * word_size + bit;
        bool const kept =
            row.competes(k) && (first_left_out < 0 || row.precedes(k, first_left_out));
        word |= static_cast<std::uint32_t>(kept) << bit;
      }
      job.marks.word(i, n * word_size) = word;
      sum += count_bits(word);
    };
    int const words = row.count() > 0 ? (row.count() - 1) / word_size + 1 : 0;
    int kept = 0;
    Kokkos::parallel_reduce(Kokkos::ThreadVectorRange(team, words), mark_word, kept);
    Kokkos::single(Kokkos::PerThread(team), [&] { job.marks.counts[i] = kept; });
  }
};

}  // namespace

template <class ExecutionSpace>
void mark_nearest(ExecutionSpace const& exec, Nearest const& nearest) {
  int const rows = nearest.source.size;
  for_rows_in_lanes("plesio::nearest::measure", exec, rows, lanes, MeasureRow{nearest});
  for_rows_in_lanes("plesio::nearest::mark", exec, rows, lanes, MarkNearest{nearest});
}

#define PLESIO_INSTANTIATE(Space) template void mark_nearest(Space const&, Nearest const&);
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail
