#pragma once

// A changing system, and a map of its pairs' ages that is kept by brute force.

#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>
#include <array>
#include <cmath>
#include <map>
#include <vector>

#include <plesio/plesio.hpp>

#include "harness/each_kernels.hpp"
#include "support/random.hpp"

namespace plesio::test {

using History = PairData<int, Symmetry::antisymmetric>;

class WanderingGas {
 public:
  static constexpr double cutoff = 1.3;
  /// What a new pair gets. It is not its own negative.
  static constexpr int initial = 1;

  /// Particles meet several images of each other, and some of their own.
  static Box box() { return Box::periodic(9, 2.2, 1.2); }

  WanderingGas() {
    while (positions.size() < 16) insert();
    age_pairs();
  }

  /// Moves all particles, and at times replaces one.
  void step() {
    for (auto& [id, x] : positions)
      x += 0.1 * Vector{random_.real(-1, 3), random_.real(-1, 1), random_.real(-1, 1)};
    if (random_.integer(0, 3) == 0) {
      positions.erase(std::next(positions.begin(), random_.integer(0, 15)));
      insert();
    }
    age_pairs();
  }

  /// Checks each entry's value, and writes the one that it is to have after the next rebuild.
  /// Returns how many entries are of old pairs.
  template <class Positions>
  [[nodiscard]] int check_and_age(NeighborList<> const& list, Positions const& x,
                                  std::vector<int> const& ids, History const& history) const {
    auto const host = host_copy(Space(), list);
    auto const own = on_host(x);
    auto const values = on_host(history.values());
    auto const table = list.table();
    int old = 0;
    for (int i = 0, n = 0; i < host.size(); ++i) {
      for (int k = 0; k < host.count(i); ++k, ++n) {
        int const j = host.neighbor(i, k);
        Vector d =
            box().translation(host.shift(i, k)) - (positions.at(ids[j]) - positions.at(ids[i]));
        for (int a = 0; a < 3; ++a) d[a] += own(j, a) - own(i, a);
        Vector const s = box().fractional(d);
        Key const key{ids[i], ids[j], std::lround(s[0]), std::lround(s[1]), std::lround(s[2])};
        int const age = ages_.at(key);
        int const sign = key < Key{key[1], key[0], -key[2], -key[3], -key[4]} ? 1 : -1;
        int& value = values(
            list.options().layout == Layout::csr ? n : i * table.stride(0) + k * table.stride(1));
        EXPECT_EQ(value, age == 0 ? initial : sign * age)
            << "of ids " << ids[i] << " and " << ids[j];
        value = sign * (age + 1);
        old += static_cast<int>(age > 0);
      }
    }
    Kokkos::deep_copy(history.values(), values);
    return old;
  }

  /// By id, and never wrapped.
  std::map<int, Vector> positions;

 private:
  /// Two ids and a shift.
  using Key = std::array<long, 5>;

  void insert() {
    positions[next_id_++] = {random_.real(0, 9), random_.real(0, 3), random_.real(0, 2)};
  }

  void age_pairs() {
    std::map<Key, int> ages;
    for (auto const& [a, from] : positions) {
      for (auto const& [b, to] : positions) {
        Vector const apart = box().fractional(from - to);
        Shift const nearest{static_cast<int>(std::lround(apart[0])),
                            static_cast<int>(std::lround(apart[1])),
                            static_cast<int>(std::lround(apart[2]))};
        if (std::fabs(apart[0] - nearest[0]) > 0.15) continue;
        for (int n = 0; n < 9; ++n) {
          Shift const s = nearest + Shift{0, n % 3 - 1, n / 3 - 1};
          if (norm(to - from + box().translation(s)) > cutoff) continue;
          auto const before = ages_.find({a, b, s[0], s[1], s[2]});
          ages[{a, b, s[0], s[1], s[2]}] = before != ages_.end() ? before->second + 1 : 0;
        }
      }
    }
    ages_ = std::move(ages);
  }

  support::Random random_{5};
  int next_id_ = 0;
  std::map<Key, int> ages_;
};

/// One process's arrays of a `WanderingGas`.
struct GasArrays {
  Kokkos::View<double* [3]> x;
  Kokkos::View<int*> ids;
  History history{Space(), 40, WanderingGas::initial};

  [[nodiscard]] std::vector<int> names(int count) const {
    auto const host = on_host(ids);
    return {host.data(), host.data() + count};
  }

  /// Takes the first `count` to where `gas` has them, but wrapped. Drops those that it no longer
  /// has, and appends its particles from `first_new` on. Returns their number.
  int follow(WanderingGas const& gas, int count, int first_new) {
    std::vector<std::pair<int, int>> kept;
    auto const old = names(count);
    for (int i = 0; i < count; ++i) {
      if (gas.positions.count(old[i]) > 0) kept.emplace_back(old[i], i);
    }
    for (auto n = gas.positions.lower_bound(first_new); n != gas.positions.end(); ++n)
      kept.emplace_back(n->first, -1);
    auto const records = on_host(history.field());
    x = decltype(x)("x", kept.size());
    ids = decltype(ids)("ids", kept.size());
    history.field() = History::Field("records", kept.size(), records.extent(1));
    auto const [new_x, new_ids, new_records] =
        std::tuple(on_host(x), on_host(ids), on_host(history.field()));
    for (std::size_t i = 0; i < kept.size(); ++i) {
      auto const [id, row] = kept[i];
      new_ids(i) = id;
      for (int a = 0; a < 3; ++a) new_x(i, a) = WanderingGas::box().wrap(gas.positions.at(id))[a];
      for (std::size_t n = 0; row >= 0 && n < records.extent(1); ++n)
        new_records(i, n) = records(row, n);
    }
    Kokkos::deep_copy(x, new_x);
    Kokkos::deep_copy(ids, new_ids);
    Kokkos::deep_copy(history.field(), new_records);
    return static_cast<int>(kept.size());
  }
};

}  // namespace plesio::test
