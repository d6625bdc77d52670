#pragma once

#include <cmath>

#include "search/sorting.hpp"
#include "search/tree.hpp"

namespace plesio::detail::search {

/// Collects the candidates of one row, and keeps the nearest.
class Candidates {
 public:
  /// It works in the memory that `work` has for `worker`.
  PLESIO_FUNCTION Candidates(TreeWork const& work, int worker)
      : wanted_(work.nearest),
        room_(nearest_room(wanted_)),
        values_(work.candidates + std::int64_t{2} * room_ * worker),
        spare_(values_ + room_),
        buckets_(work.buckets + std::int64_t{buckets_per_candidate} * room_ * worker) {}

  [[nodiscard]] PLESIO_FUNCTION int size() const { return size_; }
  [[nodiscard]] PLESIO_FUNCTION bool has_enough() const { return size_ >= wanted_; }
  [[nodiscard]] PLESIO_FUNCTION bool is_full() const { return size_ == room_; }
  PLESIO_FUNCTION Candidate const& operator[](int n) const { return values_[n]; }

  PLESIO_FUNCTION void clear() { size_ = 0; }
  PLESIO_FUNCTION void add(Candidate const& candidate) { values_[size_++] = candidate; }

  /// Orders them by distance and then as in a sorted row, and drops all but the wanted ones.
  PLESIO_FUNCTION void keep_nearest() {
    constexpr int crowded_bucket = 24;
    if (size_ > 1) spread_over_buckets() < crowded_bucket ? insertion_sort() : heap_sort(*this);
    size_ = min(size_, wanted_);
  }

  [[nodiscard]] PLESIO_FUNCTION bool less(int a, int b) const {
    return precedes(values_[a], values_[b]);
  }
  PLESIO_FUNCTION void swap(int a, int b) const {
    Candidate const kept = values_[a];
    values_[a] = values_[b];
    values_[b] = kept;
  }

 private:
  PLESIO_FUNCTION static bool precedes(Candidate const& a, Candidate const& b) {
    if (a.squared_distance != b.squared_distance) return a.squared_distance < b.squared_distance;
    return entry_precedes(a.entry, a.shift, b.entry, b.shift);
  }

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
    for (int n = 1; n < size_; ++n) {
      for (int k = n; k > 0 && less(k, k - 1); --k) swap(k, k - 1);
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
