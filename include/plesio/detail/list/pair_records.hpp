#pragma once

// The kernels of `PairData`. Between two lists, a pair's value is a *record* in the row of the
// particle whose row of the list held it. Whoever holds the pair next has both particles, and so
// finds it.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>

#include <plesio/detail/dispatch.hpp>
#include <plesio/detail/input/erased.hpp>
#include <plesio/detail/list/listed_rows.hpp>

namespace plesio::detail {

enum class RecordState : std::uint8_t {
  /// As the first of a row, that of a new particle.
  blank,
  /// It has only its particle's id, and ends the row.
  end,
  /// It serves the particle's own row, or since it is from a half list, both rows.
  own,
  shared,
  /// It stands in for the records that a ghost's owner has.
  ghost,
};

template <class T>
struct PairRecord {
  std::int64_t id;
  std::int64_t partner;
  /// The vector to the partner, which tells its images apart however the two are wrapped later.
  /// With an exponent of its own, it suits any unit.
  Triple<float> direction;
  std::int16_t exponent;
  RecordState state;
  T value;

  [[nodiscard]] KOKKOS_FUNCTION Vector vector() const {
    return std::ldexp(1.0, exponent) * triple_cast<double>(direction);
  }

  [[nodiscard]] KOKKOS_FUNCTION bool has_value() const {
    return state == RecordState::own || state == RecordState::shared;
  }
};

/// What a pass over all rows has found. Its members merge by sum, and by maximum.
struct RecordSummary {
  std::uint64_t list_hash;
  int most_records;
  /// One more than the index of a particle whose row of records is another's.
  int mismatch;

  KOKKOS_FUNCTION RecordSummary& operator+=(RecordSummary const& more) {
    list_hash += more.list_hash;
    most_records = more.most_records > most_records ? more.most_records : most_records;
    mismatch = more.mismatch > mismatch ? more.mismatch : mismatch;
    return *this;
  }
};

template <class T, bool changes_sign, class List>
struct PairRecords {
  using Record = PairRecord<T>;

  List list;
  ListedRows listed;
  Integers ids;
  int owned;
  T initial;
  T* values;
  Record* records;
  std::int64_t rows;
  int capacity;

  /// Counts the records that a row needs.
  [[nodiscard]] KOKKOS_FUNCTION RecordSummary survey(int i) const {
    RecordSummary summary{hash_of_row(i), 0, 0};
    for (int k = 0; k < count(i); ++k) summary.most_records += static_cast<int>(is_kept(i, k));
    return summary;
  }

  KOKKOS_FUNCTION void save(int i) const {
    Record* next = row(i);
    ListedRow<> const measured(listed, i);
    for (int k = 0; k < count(i); ++k) {
      if (!is_kept(i, k)) continue;
      Vector const d = vector_of(measured, i, k);
      int exponent = 0;
      std::frexp(plesio::dot(d, d), &exponent);
      exponent /= 2;
      *next++ = {ids(i),
                 ids(list.neighbor(i, k)),
                 triple_cast<float>(std::ldexp(1.0, -exponent) * d),
                 static_cast<std::int16_t>(exponent),
                 list.options().half ? RecordState::shared : RecordState::own,
                 values[list.slot(i, k)]};
    }
    for (; next < row(i) + capacity; ++next) {
      *next = {ids(i), 0, {}, 0, i < owned ? RecordState::end : RecordState::ghost, initial};
    }
  }

  [[nodiscard]] KOKKOS_FUNCTION RecordSummary check(int i) const {
    bool const is_blank = i >= rows || row(i)->state == RecordState::blank;
    bool const fits = is_blank ? i < rows || i < owned
                               : row(i)->id == ids(i) && row(i)->state != RecordState::ghost;
    return {hash_of_row(i), 0, fits ? 0 : i + 1};
  }

  /// Two vectors are of different images if the square of their difference exceeds `squared_limit`,
  /// or the like limit of the box.
  KOKKOS_FUNCTION void restore(int i, double squared_limit) const {
    ListedRow<> const measured(listed, i);
    double const limit = std::fmin(squared_limit, listed.box_of(i).unique_below);
    for (int k = 0; k < count(i); ++k) {
      int const j = list.neighbor(i, k);
      Vector const d = vector_of(measured, i, k);
      Record const* const own = find(i, ids(j), d, limit);
      Record const* const other = own == nullptr ? find(j, ids(i), -d, limit) : nullptr;
      bool const is_shared = other != nullptr && other->state == RecordState::shared;
      values[list.slot(i, k)] = own != nullptr ? own->value : initial;
      if (is_shared) values[list.slot(i, k)] = mirrored(other->value);
    }
  }

 private:
  [[nodiscard]] KOKKOS_FUNCTION int count(int i) const {
    return i < list.size() ? list.count(i) : 0;
  }
  [[nodiscard]] KOKKOS_FUNCTION Record* row(std::int64_t i) const { return records + i * capacity; }

  KOKKOS_FUNCTION static T mirrored(T const& value) {
    if constexpr (changes_sign) {
      return -value;
    } else {
      return value;
    }
  }

  /// Whether the value differs from what a new pair would get, in either row.
  [[nodiscard]] KOKKOS_FUNCTION bool is_kept(int i, int k) const {
    T const& value = values[list.slot(i, k)];
    return !(value == initial) || !(mirrored(value) == initial);
  }

  [[nodiscard]] KOKKOS_FUNCTION Vector vector_of(ListedRow<> const& measured, int i, int k) const {
    return measured.pair(list.slot(i, k), list.neighbor(i, k)).vector;
  }

  /// The record of particle `i` for the image of `partner` that is nearest to `d`.
  [[nodiscard]] KOKKOS_FUNCTION Record const* find(int i, std::int64_t partner, Vector const& d,
                                                   double squared_limit) const {
    Record const* nearest = nullptr;
    for (int n = 0; i < rows && n < capacity && row(i)[n].has_value(); ++n) {
      if (row(i)[n].partner != partner) continue;
      Vector const away = row(i)[n].vector() - d;
      if (plesio::dot(away, away) > squared_limit) continue;
      nearest = row(i) + n;
      squared_limit = plesio::dot(away, away);
    }
    return nearest;
  }

  /// Its sum over all rows changes if the list or the ids do.
  [[nodiscard]] KOKKOS_FUNCTION std::uint64_t hash_of_row(int i) const {
    std::uint64_t hash = 0;
    for (int k = 0; k < count(i); ++k) {
      hash = mixed(mixed(mixed(hash, list.slot(i, k)), ids(i)), ids(list.neighbor(i, k)));
    }
    return hash;
  }
};

/// The kernels, each with a thread for each particle: the one that checks, and the one that writes.
template <class Records, bool saves>
struct VisitRecords : spaces::SumOf<RecordSummary> {
  Records records;
  double squared_limit;

  KOKKOS_FUNCTION void operator()(std::int64_t i, RecordSummary& summary) const {
    summary += saves ? records.survey(static_cast<int>(i)) : records.check(static_cast<int>(i));
  }
  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    saves ? records.save(static_cast<int>(i)) : records.restore(static_cast<int>(i), squared_limit);
  }
};

}  // namespace plesio::detail
