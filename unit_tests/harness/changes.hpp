#pragma once

// What happens to a system between two steps of a simulation.

#include "harness/md_systems.hpp"

namespace plesio::test {

enum class Change : std::uint8_t {
  rest,
  jiggle,
  drift,
  jump,
  wrap,
  unwrap,
  strain,
  shear,
  crowd,
  retype,
  regroup,
  resize,
  add,
  remove,
  permute,
  spoil,
};

/// Makes one seeded change at a time to a system of `molecules`.
class Changes {
 public:
  Changes(support::System& system, support::Random& random) : system_(system), random_(random) {}

  /// `Change::spoil` is left to the caller.
  Change make_one() {
    // Small steps are the most common, so that lists last.
    auto const change =
        random_.integer(0, 3) == 0
            ? Change::jiggle
            : static_cast<Change>(random_.integer(0, static_cast<int>(Change::spoil)));
    int const i = random_.integer(0, system_.size() - 1);
    Vector const common = step(0.4);
    Box const box = system_.box;
    switch (change) {
      case Change::jiggle:
        move([&](Vector const& x) { return x + step(0.04); });
        break;
      case Change::drift:
        move([&](Vector const& x) { return x + common; });
        break;
      case Change::jump:
        system_.positions[i] += step(3);
        break;
      case Change::wrap:
        move([&](Vector const& x) { return box.wrap(x); });
        break;
      case Change::unwrap:
        move([&](Vector const& x) { return x + period(); });
        break;
      case Change::strain:
        deform([&](Vector const& x) { return (1 + common[0] / 10) * x; });
        break;
      case Change::shear:
        deform([&](Vector const& x) { return x + Vector{common[0] / 10 * x[1], 0, 0}; });
        break;
      case Change::crowd:
        for (int n = 0; n < system_.size(); n += 3)
          system_.positions[n] = system_.positions[i] + step(0.7);
        break;
      case Change::retype:
        system_.types[i] = (system_.types[i] + 1) % 4;
        break;
      case Change::regroup:
        system_.groups[i] ^= 2U | 1U << 31U;
        break;
      case Change::resize:
        system_.radii[i] = random_.integer(0, 1) * random_.real(0, 2.5);
        break;
      case Change::add:
        add(i);
        break;
      case Change::remove:
      case Change::permute:
        reorder(system_.size() - (change == Change::remove && system_.size() > 20 ? 7 : 0));
        break;
      default:
        break;
    }
    return change;
  }

 private:
  Vector step(double most) {
    return {random_.real(-most, most), random_.real(-most, most), random_.real(-most, most)};
  }

  Vector period() {
    int const a = random_.integer(0, 2);
    return system_.box.is_periodic(a) ? 1.0 * random_.integer(-2, 2) * system_.box.vector(a)
                                      : Vector{};
  }

  template <class Map>
  void move(Map const& map) {
    for (Vector& x : system_.positions) x = map(x);
  }

  template <class Map>
  void deform(Map const& map) {
    Box const& box = system_.box;
    system_.box = {map(box.vector(0)),
                   map(box.vector(1)),
                   map(box.vector(2)),
                   {box.is_periodic(0), box.is_periodic(1), box.is_periodic(2)}};
    move(map);
  }

  void add(int like) {
    support::System const old = system_;
    for (int n = random_.integer(1, 20); n > 0; --n) {
      append(system_, old, like, old.positions[like] + step(4));
      system_.ids.back() = next_id_++;
    }
  }

  /// Keeps so many of the particles, in a new order.
  void reorder(int kept) {
    support::System const old = std::exchange(system_, io::Snapshot{{}, system_.box, {}});
    std::vector<int> order(old.size());
    std::iota(order.begin(), order.end(), 0);
    random_.shuffle(order);
    for (int n = 0; n < kept; ++n) append(system_, old, order[n], old.positions[order[n]]);
    auto const has = [&](std::int64_t id) {
      return std::count(system_.ids.begin(), system_.ids.end(), id) > 0;
    };
    std::copy_if(old.bonds.begin(), old.bonds.end(), std::back_inserter(system_.bonds),
                 [&](auto const& bond) { return has(bond[0]) && has(bond[1]); });
  }

  support::System& system_;
  support::Random& random_;
  std::int64_t next_id_ = 2;
};

}  // namespace plesio::test
