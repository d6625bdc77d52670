#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>

#include <plesio/batch.hpp>
#include <plesio/detail/list/csr_copy.hpp>
#include <plesio/detail/list/pair_records.hpp>
#include <plesio/error.hpp>
#include <plesio/particles.hpp>

namespace plesio {

/// What becomes of a pair's value when the pair moves to the other row of a half list.
enum class Symmetry : std::uint8_t {
  symmetric,      ///< It stays.
  antisymmetric,  ///< It changes sign.
};

/// A value for each entry of a `NeighborList`, which follows its pair into the next list. Pairs are
/// matched by `Particles::ids` and by their periodic image. `T` is trivially copyable and has `==`.
///
/// Call `save`, then sort, insert, delete or migrate particles, then build, and then call
/// `restore`. Both wait for the instance. If one throws, it has changed nothing.
template <class T, Symmetry symmetry = Symmetry::symmetric,
          class ExecutionSpace = Kokkos::DefaultExecutionSpace>
class PairData {
  static_assert(std::is_trivially_copyable_v<T>, "a pair's value must be trivially copyable");
  using List = ListOf<ExecutionSpace>;
  using Records = detail::PairRecords<T, symmetry == Symmetry::antisymmetric, List>;

 public:
  using memory_space = typename ExecutionSpace::memory_space;
  using Field = Kokkos::View<typename Records::Record**, Kokkos::LayoutRight, memory_space>;

  /// A new pair has the `initial` value. A row may have `capacity` entries with another value.
  PairData(ExecutionSpace const& exec, int capacity, T const& initial = {})
      : exec_(exec), capacity_(capacity), initial_(initial) {
    if (capacity < 1) {
      throw InvalidInput("the capacity must be positive, but is " + std::to_string(capacity));
    }
    field_ = Field("plesio::pair_records", 0, capacity);
  }

  /// Indexed by `NeighborList::slot`, for the list of the last `restore`.
  [[nodiscard]] Kokkos::View<T*, memory_space> values() const { return values_; }

  /// After `save`, a row for each particle. Do to it what you do to your other arrays: reorder it,
  /// and pass it to `migrate` and `find_ghosts`. A new particle's row is all zero bytes, or lies
  /// beyond the end.
  [[nodiscard]] Field& field() { return field_; }

  /// Moves the values to `field`. `list` is that of the last `restore`, or before the first has no
  /// entries. Throws `InvalidInput` if it is not, or if a row has too many values.
  void save(List const& list, Particles<memory_space> const& particles,
            BoxOrBatch<ExecutionSpace> const& box) {
    Records records = describe(list, particles, box);
    int const size = records.listed.positions[1].size;
    // A longer list than the last would have the survey read beyond the values.
    bool const may_fit = list.slots() <= static_cast<std::int64_t>(values_.size());
    auto const summary = may_fit ? summarize<true>(records) : detail::RecordSummary{};
    if (!may_fit || summary.list_hash != list_hash_) {
      throw InvalidInput(
          "the list or the ids have changed since PairData::restore: save before a build or a "
          "sort");
    }
    if (summary.most_records > capacity_) {
      throw InvalidInput("a row has " + std::to_string(summary.most_records) +
                         " values to keep, but the capacity of its PairData is " +
                         std::to_string(capacity_));
    }
    if (field_.extent_int(0) != size || field_.extent_int(1) != capacity_) {
      field_ = detail::allocate<Field>(exec_, "plesio::pair_records", size, capacity_);
    }
    records.records = field_.data();
    run("plesio::pair_data::save", size, detail::VisitRecords<Records, true>{{}, records, 0});
  }

  /// Gives each entry of `list` its pair's saved value, or else the initial one. Since `save`, the
  /// particles may have been wrapped, and have moved by much less than the box. Where ghosts stand
  /// in for images, give the `global_box` too. Throws `InvalidInput` if `field` has not followed
  /// the particles.
  void restore(List const& list, Particles<memory_space> const& particles,
               BoxOrBatch<ExecutionSpace> const& box, Box const& global_box = {}) {
    if (field_.extent_int(1) != capacity_) {
      throw InvalidInput("PairData::field must keep its " + std::to_string(capacity_) + " columns");
    }
    Records records = describe(list, particles, box);
    auto const summary = summarize<false>(records);
    if (summary.mismatch > 0) {
      throw InvalidInput("row " + std::to_string(summary.mismatch - 1) +
                         " of PairData::field is not that particle's: reorder, migrate and copy it "
                         "to ghosts like your other arrays");
    }
    if (list.slots() > static_cast<std::int64_t>(values_.size())) {
      values_ = detail::allocate<decltype(values_)>(exec_, "plesio::pair_values",
                                                    list.slots() + list.slots() / 16);
    }
    records.values = values_.data();
    list_hash_ = summary.list_hash;
    run("plesio::pair_data::restore", list.size(),
        detail::VisitRecords<Records, false>{
            {}, records, detail::ImageFinder(global_box).unique_below});
  }

 private:
  [[nodiscard]] Records describe(List const& list, Particles<memory_space> const& particles,
                                 BoxOrBatch<ExecutionSpace> const& box) const {
    auto const columns = detail::erase_particles<ExecutionSpace>(particles);
    if (columns.ids.rows < columns.positions.size) {
      throw InvalidInput("PairData needs Particles::ids, with an entry for each position");
    }
    return {list,
            detail::measured_rows(exec_, list, {columns.positions, {}, box.box, box.systems}),
            columns.ids,
            columns.owned,
            initial_,
            values_.data(),
            field_.data(),
            static_cast<std::int64_t>(field_.extent(0)),
            capacity_};
  }

  template <bool saves>
  [[nodiscard]] detail::RecordSummary summarize(Records const& records) const {
    return detail::spaces::reduce("plesio::pair_data::check", exec_,
                                  records.listed.positions[1].size,
                                  detail::VisitRecords<Records, saves>{{}, records, 0});
  }

  template <class Kernel>
  void run(char const* label, int size, Kernel const& kernel) const {
    Kokkos::parallel_for(label, detail::range(exec_, size), kernel);
    detail::wait_for(exec_);
  }

  ExecutionSpace exec_;
  int capacity_;
  T initial_;
  Field field_;
  Kokkos::View<T*, memory_space> values_;
  std::uint64_t list_hash_ = 0;
};

}  // namespace plesio
