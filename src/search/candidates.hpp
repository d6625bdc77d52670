#pragma once

#include <cmath>

#include "search/sorting.hpp"
#include "search/tree_walk.hpp"

namespace plesio::detail::search {

/// Orders candidates by distance, and then as in a sorted row.
struct CandidateSegment {
  Candidate* values;
  int count;

  [[nodiscard]] PLESIO_FUNCTION int size() const { return count; }
  [[nodiscard]] PLESIO_FUNCTION bool less(std::int64_t first, std::int64_t second) const {
    Candidate const& a = values[first];
    Candidate const& b = values[second];
    if (a.squared_distance != b.squared_distance) return a.squared_distance < b.squared_distance;
    return entry_precedes(a.entry, a.shift, b.entry, b.shift);
  }
  PLESIO_FUNCTION void swap(std::int64_t a, std::int64_t b) const {
    Candidate const kept = values[a];
    values[a] = values[b];
    values[b] = kept;
  }
};

/// One thread collects the candidates of a row, and keeps the nearest.
template <class Lanes>
class Candidates {
 public:
  /// The threads that share a row, and the calling one's number.
  static constexpr int threads = 1;
  PLESIO_FUNCTION static int thread() { return 0; }

  /// It works in the memory that `work` has for `worker`.
  PLESIO_FUNCTION Candidates(TreeWork const& work, int worker)
      : wanted_(work.nearest),
        room_(nearest_room(wanted_)),
        values_(work.candidates + std::int64_t{2} * room_ * worker),
        spare_(values_ + room_),
        buckets_(work.buckets + std::int64_t{buckets_per_candidate} * room_ * worker) {}

  [[nodiscard]] PLESIO_FUNCTION int size() const { return size_; }
  [[nodiscard]] PLESIO_FUNCTION bool has_enough() const { return size_ >= wanted_; }
  PLESIO_FUNCTION Candidate const& operator[](int n) const { return values_[n]; }

  PLESIO_FUNCTION void clear() { size_ = 0; }

  /// Adds those of `points` within the probe's reach for which `consider(j, squared_distance,
  /// candidate)` is true. `make_room()` calls `keep_nearest`, and shortens the reach.
  template <class Consider, class MakeRoom>
  PLESIO_FUNCTION void collect(Tree const& tree, PointRange const& points, Probe const& probe,
                               Consider const& consider, MakeRoom const& make_room) {
    walk_tree<Lanes>(tree, points, probe, [&](int const* leaves, int count) {
      double squares[Lanes::list_size * tree_width];
      int near[(Lanes::list_size + 1) * tree_width];
      int size = 0;
      for (int n = 0; n < count; ++n) {
        Children const children =
            Lanes::near(probe, tree.leaves[leaves[n]], squares + std::ptrdiff_t{n} * tree_width);
        size += Lanes::list(children & children_with(points, 0, leaves[n]), n, near + size);
      }
      for (int k = 0; k < size; ++k) {
        auto const place = static_cast<unsigned>(near[k]);
        int const j = tree.indices[leaves[place / tree_width] * tree_width + place % tree_width];
        if (!consider(j, squares[place], values_[size_])) continue;
        if (++size_ == room_) make_room();
      }
    });
  }

  /// Orders them, and drops all but the wanted ones.
  PLESIO_FUNCTION void keep_nearest() {
    constexpr int crowded_bucket = 24;
    if (wanted_ == 1) {
      int nearest = 0;
      for (int n = 1; n < size_; ++n) nearest = segment().less(n, nearest) ? n : nearest;
      values_[0] = values_[nearest];
    } else if (size_ > 1) {
      spread_over_buckets() < crowded_bucket ? insertion_sort() : heap_sort(segment());
    }
    size_ = min(size_, wanted_);
  }

 private:
  [[nodiscard]] PLESIO_FUNCTION CandidateSegment segment() const { return {values_, size_}; }

  /// A counting sort by distance, which leaves few out of order. Returns the most in one bucket.
  PLESIO_FUNCTION int spread_over_buckets() {
    double largest = 0;
    for (int n = 0; n < size_; ++n) largest = max(largest, values_[n].squared_distance);
    int const count = buckets_per_candidate * size_;
    double const scale = (count - 0.5) / largest;
    if (scale == 0 || scale == HUGE_VAL) return size_;
    auto const bucket_of = [&](int n) {
      return static_cast<int>(values_[n].squared_distance * scale);
    };
    for (int n = 0; n < count; ++n) buckets_[n] = 0;
    for (int n = 0; n < size_; ++n) ++buckets_[bucket_of(n)];
    int most = 0;
    for (int n = 0, start = 0; n < count; ++n) {
      int const own = buckets_[n];
      most = max(most, own);
      buckets_[n] = start;
      start += own;
    }
    for (int n = 0; n < size_; ++n) spare_[buckets_[bucket_of(n)]++] = values_[n];
    Candidate* const spread = spare_;
    spare_ = values_;
    values_ = spread;
    return most;
  }

  PLESIO_FUNCTION void insertion_sort() const {
    CandidateSegment const all = segment();
    for (int n = 1; n < all.size(); ++n) {
      for (int k = n; k > 0 && all.less(k, k - 1); --k) all.swap(k, k - 1);
    }
  }

  int wanted_;
  int room_;
  Candidate* values_;
  Candidate* spare_;
  int* buckets_;
  int size_ = 0;
};

}  // namespace plesio::detail::search
