#include "harness/random_case.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <initializer_list>
#include <string>

#include "geometry/lattice.hpp"
#include "harness/md_systems.hpp"

namespace plesio::test {
namespace {

using detail::combine;
using Matrix = Triple<Vector>;

/// Lengths are drawn in steps. On a lattice they are whole numbers of steps, as is the cutoff, so
/// many distances equal it: exactly if the step is a power of two, and otherwise but for rounding.
class Drawing {
 public:
  Drawing(std::uint64_t seed, bool large)
      : random_(seed),
        large_(large),
        on_lattice_(one_in(2)),
        step_(any_of({1.0, 1.0, 0.25, 0.1, 0.7, 1e-10, 3e5})),
        cutoff_(on_lattice_ ? any_of({1, 2, 3, 3, 5}) : std::exp(random_.real(-1, 1.7))) {}

  Case draw() {
    int const systems = !large_ && one_in(4) ? random_.integer(1, 6) : 0;
    bool const ruled = one_in(large_ ? 2 : 4);
    System all = systems > 0 ? System() : system(ruled);
    for (int n = 0; n < systems; ++n) all.join(system(ruled));
    Case drawn{{all, cutoff_ * step_}, options()};
    if (ruled) add_rules(drawn);
    drawn.request.as_float = one_in(5);
    drawn.request.edges = drawn.options.shifts && one_in(2);
    return drawn;
  }

 private:
  bool one_in(int chances) { return random_.integer(1, chances) == 1; }

  double any_of(std::initializer_list<double> values) {
    return values.begin()[random_.integer(0, static_cast<int>(values.size()) - 1)];
  }

  double length(double low, double high) {
    double const value = random_.real(low, high);
    return on_lattice_ ? std::round(value) : value;
  }

  Vector vector(double most) {
    return {length(-most, most), length(-most, most), length(-most, most)};
  }

  /// A rotation or a reflection. One that swaps axes keeps a lattice's ties exact.
  Matrix turn() {
    std::vector<Vector> axes{{1, 0, 0}, {0, one_in(2) ? 1.0 : -1.0, 0}, {0, 0, 1}};
    random_.shuffle(axes);
    bool const freely = one_in(2);
    for (std::size_t a = 0; freely && a < 3; ++a) {
      Vector v{random_.real(-1, 1), random_.real(-1, 1), random_.real(-1, 1)};
      for (std::size_t b = 0; b < 2 * a; ++b) v -= dot(v, axes[b % a]) * axes[b % a];
      axes[a] = v / norm(v);
    }
    return {axes[0], axes[1], axes[2]};
  }

  /// From a fraction of the cutoff to a million times it.
  Matrix compact_cell() {
    Matrix cell{};
    for (int a = 0; a < 3; ++a) {
      double const most = cutoff_ * any_of({0.6, 3, 3, 6, 6, 6, one_in(4) ? 1e6 : 12});
      cell[a][a] = std::max(length(most / 3, most), on_lattice_ ? 1.0 : 0.0);
      // Some 5 to 300 neighbors each, and at times more than one pencil along an axis.
      if (large_) cell[a][a] = cutoff_ * length(6, a == 0 && one_in(3) ? 140 : 24);
    }
    for (int n = 0; n < 3 && !one_in(3); ++n) {
      int const along = n / 2;
      int const a = n == 0 ? 1 : 2;
      double const most = cell[along][along] / 2;
      if (cell[along][along] < 1000) cell[a][along] = length(-most, most);
    }
    return cell;
  }

  /// The same lattice, in longer vectors.
  void skew(Matrix& cell, Triple<bool> const& periodic) {
    for (int n = random_.integer(1, 3); n > 0; --n) {
      int const a = random_.integer(0, 2);
      int const b = (a + random_.integer(1, 2)) % 3;
      // Brute force tries every image in a block around the skewed cell.
      if (!periodic[b] || detail::geometry::length(cell[b]) > 8 * detail::geometry::length(cell[a]))
        continue;
      cell[a] += random_.integer(-4, 4) * cell[b];
    }
  }

  Vector place_in_box(bool on_faces) {
    Vector fractions{};
    for (double& f : fractions.values) {
      f = on_faces && one_in(2) ? any_of({0, 1, 0.25, -1e-17, 1 - 0x1p-53}) : random_.real(0, 1);
    }
    return fractions;
  }

  std::vector<Vector> positions(Matrix const& cell, int count) {
    bool const on_faces = one_in(5);
    bool const planar = !large_ && one_in(6);
    double const spread = cutoff_ * (large_ ? 5 : any_of({0.5, 2, 4}));
    std::vector<Vector> clumps;
    if (one_in(2)) clumps = {vector(spread), vector(!skewed_ && one_in(2) ? 1e6 : 10 * spread)};
    std::vector<Vector> all;
    for (int i = 0; i < count; ++i) {
      Vector const fractions = place_in_box(on_faces);
      Vector x = clumps.empty() ? combine(fractions, cell) : clumps[i % 2] + vector(spread);
      for (double& c : x.values) c = on_lattice_ && !on_faces ? std::round(c) : c;
      if (planar) x[2] = 0;
      all.push_back(i > 0 && one_in(20) ? all[random_.integer(0, i - 1)] : x);
    }
    return all;
  }

  /// Moves particles by whole periods, all of them far from the origin, or one out of sight.
  void scatter(std::vector<Vector>& all, Matrix const& periods) {
    int const most = static_cast<int>(any_of({0, 0, 2, skewed_ ? 20.0 : 1000.0}));
    double const offset = one_in(6) ? any_of({1e6, 1e6, 1e11}) : 0;
    for (auto& x : all) {
      Vector whole{};
      for (int a = 0; a < 3; ++a) {
        if (detail::geometry::length(periods[a]) < 1000) whole[a] = random_.integer(-most, most);
      }
      x = x + combine(whole, periods) + offset * Vector{1, -1, 1};
    }
    if (periods != Matrix{} || all.size() < 2 || !one_in(3)) return;
    all[0][0] = any_of({1e9, -1e13, 1e25, 0x1p28 * cutoff_});
    if (one_in(2)) all[1] = all[0] + vector(cutoff_);
  }

  System system(bool ruled) {
    Triple<bool> periodic{};
    bool const any = !one_in(8);
    for (bool& flag : periodic.values) flag = any && !one_in(4);
    skewed_ = !large_ && one_in(3);
    Matrix cell = compact_cell();
    double images = 1;
    for (int a = 0; a < 3; ++a) images *= periodic[a] ? 1 + 2 * cutoff_ / cell[a][a] : 1;
    int const count =
        large_ ? large_case
               : random_.integer(
                     0, static_cast<int>(any_of({4, 40, 120, 250}) / std::sqrt(images)) + 1);

    System drawn = ruled ? molecules(triclinic(), count, random_.integer(1, 1 << 30)) : System();
    drawn.positions = positions(cell, count);
    Matrix periods{};
    for (int a = 0; a < 3; ++a) periods[a] = periodic[a] ? cell[a] : Vector{};
    scatter(drawn.positions, periods);
    // A far image of a special partner is measured along all three vectors as they are given.
    if (!ruled && one_in(2)) cell = periods;
    if (skewed_) skew(cell, periodic);

    Matrix const axes = one_in(2) ? turn() : Matrix{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    auto const place = [&](Vector const& x) { return step_ * combine(x, axes); };
    for (auto& x : drawn.positions) x = place(x);
    for (double& radius : drawn.radii) radius *= step_ * cutoff_ * any_of({0.5, 0.1});
    drawn.box = {place(cell[0]), place(cell[1]), place(cell[2]), periodic};
    return drawn;
  }

  Options options() {
    Options drawn{one_in(3), one_in(2) ? Layout::csr : Layout::padded, one_in(2), one_in(3),
                  one_in(3)};
    if (!drawn.half && one_in(4)) drawn.nearest = static_cast<int>(any_of({1, 4, 12, 40}));
    return drawn;
  }

  void add_rules(Case& drawn) {
    Request& request = drawn.request;
    request.rules = every_rule(cutoff_ * step_);
    // On a lattice a partner can be exactly half a box away, and then rounding says if it is far.
    if (on_lattice_) request.rules.special = {};
    if (one_in(3)) {
      request.rules.add_radii = true;
      request.rules.type_cutoffs.clear();
      request.rules.cutoff /= 10;
    }
    int const size = request.system.size();
    if (size > 0 && one_in(3)) request.system.active = every(random_.integer(1, 3), size);
    if (!request.system.is_batch() && one_in(2)) request.system.ghosts = random_.integer(0, size);
    request.filtered = one_in(3);
    drawn.options.split = one_in(3);
  }

  support::Random random_;
  bool large_;
  bool on_lattice_;
  double step_;
  double cutoff_;
  /// Whether the system at hand is, which limits how far apart its particles may be.
  bool skewed_ = false;
};

std::int64_t setting(char const* name, std::int64_t otherwise) {
  char const* const value = std::getenv(name);
  return value != nullptr ? std::stoll(value) : otherwise;
}

}  // namespace

Case random_case(std::uint64_t seed) { return Drawing(seed, seed % 500 == 299).draw(); }

void spread_sizes(Case& drawn, support::Random& random) {
  System& system = drawn.request.system;
  Rules& rules = drawn.request.rules;
  double const longest = support::largest_cutoff(rules, system.radii);
  // Half of the cases have a bulk of one size, and a few others.
  int const one_in = random.integer(0, 1) == 0 ? 1 : 25;
  // The finest cells limit how far apart particles may be.
  auto const is_far = [&](Vector const& x) {
    return norm(x - system.positions[0]) > 500 * longest;
  };
  bool const is_wide = std::any_of(system.positions.begin(), system.positions.end(), is_far);
  int const octaves = is_wide || random.integer(0, 1) == 0 ? 3 : 14;
  auto const fraction = [&] { return std::ldexp(1.0, -random.integer(0, octaves)); };
  rules.type_cutoffs.clear();
  rules.add_radii = random.integer(0, 2) > 0;
  if (rules.add_radii) {
    rules.combine =
        static_cast<Combine>(std::max(random.integer(-2, drawn.options.half ? 2 : 3), 0));
    rules.cutoff = random.integer(0, 1) == 0 ? 0 : longest / 16;
    double const largest = (longest - rules.cutoff) / (rules.combine == Combine::sum ? 2 : 1);
    system.radii.resize(system.size());
    for (double& radius : system.radii) {
      radius = random.integer(1, one_in) == 1 ? largest * fraction() : largest / 4;
      if (random.integer(0, 50) == 0) radius = 0;
    }
    return;
  }
  rules.cutoff = longest / 4;
  rules.types = 4;
  system.types.resize(system.size());
  for (int& type : system.types) type = random.integer(1, one_in) == 1 ? random.integer(0, 3) : 0;
  for (int n = 0; n < 6; ++n) {
    rules.type_cutoffs.push_back(
        {random.integer(0, 3), random.integer(1, 3), n == 0 ? 0 : longest * fraction()});
  }
}

void drop_cutoff(Case& drawn, support::Random& random) {
  Rules& rules = drawn.request.rules;
  rules.cutoff = no_cutoff;
  rules.add_radii = false;
  rules.type_cutoffs.clear();
  // A particle that makes no pair with its own images may have to look through millions of others'.
  if (drawn.request.system.needs_shifts(no_cutoff)) {
    rules.excluded_groups.clear();
    rules.exclude_intra = 0;
  }
  drawn.request.filtered = drawn.options.half = false;
  drawn.options.nearest = std::array{1, 4, 12, 50}.at(random.integer(0, 3));
}

void add_queries(Case& drawn, support::Random& random) {
  Request& request = drawn.request;
  if (request.system.is_batch() || random.integer(0, 3) > 0) return;
  request.filtered = request.edges = drawn.options.half = false;
  System& queries = request.queries.emplace(request.system);
  request.system.active.reset();
  random.shuffle(queries.radii);
  // Without a cutoff, each query keeps a partner nearby, so that it need not try millions of
  // images.
  if (request.rules.cutoff == no_cutoff) return;
  for (int i = 1; i < queries.size(); i += 2) {
    queries.positions[i] += request.rules.cutoff * Vector{random.real(-1, 1), 1, 0};
  }
  random.shuffle(queries.positions);
}

void for_random_cases(std::function<void(Case const&, support::Random&)> const& check) {
  auto const [first, cases] = random_seeds();
  for (auto seed = first; seed < first + cases && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "PLESIO_SEED=" << seed << " PLESIO_CASES=1");
    support::Random random(~seed);
    EXPECT_NO_THROW(check(random_case(seed), random));
  }
}

std::pair<std::uint64_t, std::uint64_t> random_seeds() {
  return {setting("PLESIO_SEED", 0), setting("PLESIO_CASES", 300)};
}

}  // namespace plesio::test
