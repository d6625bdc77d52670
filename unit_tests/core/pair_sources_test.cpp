// The pair loops against brute force, on the random cases of the lists.

#include <Kokkos_Core.hpp>

#include <plesio/plesio.hpp>

#include "geometry/plan_geometry.hpp"
#include "harness/random_case.hpp"
#include "harness/visited_pairs.hpp"
#include "spaces/spaces.hpp"
#include "support/random.hpp"
#include "support/upload.hpp"

namespace plesio::test {
namespace {

class PairsOfRandomCases : public EachKernels {};
PLESIO_ON_EACH_KERNELS(PairsOfRandomCases);

/// Brute force takes long over a large case, unless it has a GPU.
template <class Check>
void for_cases(Check const& check) {
  for_random_cases([&](Case const& given, support::Random& random) {
    Case drawn = given;
    if (random.integer(0, 3) == 0) spread_sizes(drawn, random);
    if (on_gpu() || drawn.request.system.size() != large_case) check(drawn, random);
  });
}

double reach_of(Request const& request) {
  return support::largest_cutoff(request.rules, request.system.radii);
}

template <class Exec>
auto particles_of(Request const& request, System& system) {
  if (!request.as_float) return support::upload(Exec(), system);
  support::round_to_float(system);
  return support::upload<float>(Exec(), system);
}

/// Strains the box a little, moves each particle by up to `step` along each axis, and takes some to
/// another image.
void stir(System& system, double step, support::Random& random) {
  Box const old = system.box;
  Triple<bool> const periodic{old.is_periodic(0), old.is_periodic(1), old.is_periodic(2)};
  double const scale =
      random.integer(0, 1) == 0 && periodic == Triple<bool>{true, true, true} ? 0.99 : 1;
  system.box = {scale * old.vector(0), scale * old.vector(1), scale * old.vector(2), periodic};
  for (Vector& x : system.positions) {
    x = scale * x + step * Vector{random.real(-1, 1), random.real(-1, 1), random.real(-1, 1)};
    int const axis = random.integer(0, 9);
    if (axis < 3 && periodic[axis] && norm(old.vector(axis)) < 1e4 * step)
      x += system.box.vector(axis);
  }
}

/// Follows a case through a small and a large move, and returns whether the small one has kept the
/// list.
template <class Exec, class Scalar>
bool follow(Case drawn, Kernels kernels, support::Random& random) {
  Request& request = drawn.request;
  double const skin = 0.15 * reach_of(request);
  double const band = std::is_same_v<Scalar, float> ? 1e-6 * (reach_of(request) + skin) : 0;
  drawn.options.half = false;
  VerletList<Exec, Scalar> pairs(Exec(), request.rules, skin, {drawn.options.strict, kernels});
  // Which images of a special partner are far is settled at a rebuild.
  bool const may_change =
      request.rules.special != Rules().special &&
      detail::geometry::far_images(request.system.box, 1.2 * reach_of(request)).any;
  bool kept = false;
  for (double const step : {0.0, skin / 6, skin}) {
    if (step > 0) stir(request.system, step, random);
    bool const rebuilt =
        pairs.update(particles_of<Exec>(request, request.system), request.system.box);
    kept = kept || !rebuilt;
    double farthest = 0;
    for (Vector const& x : request.system.positions) {
      farthest = std::max(farthest, request.system.box.needs_shifts(1e70) ? norm(x) : 0);
    }
    if (rebuilt || !may_change) {
      expect_pairs<Exec>(pairs, {request.system, request.rules, drawn.options,
                                 band > 0 ? band + 1e-15 * farthest : 0});
    }
  }
  return kept;
}

TEST_P(PairsOfRandomCases, AreThoseOfAVerletListAsTheyMove) {
  int followed = 0;
  int kept = 0;
  for_cases([&](Case& drawn, support::Random& random) {
    if (drawn.request.system.is_batch()) return;
    bool const mixed = random.integer(0, 2) == 0;
#define PLESIO_FOLLOW(Exec)                                                            \
  if (GetParam() != Kernels::native || has_native_kernels<Exec>()) {                   \
    ++followed;                                                                        \
    kept += static_cast<int>(mixed ? follow<Exec, float>(drawn, GetParam(), random)    \
                                   : follow<Exec, double>(drawn, GetParam(), random)); \
  }
    PLESIO_FOR_EACH_SPACE(PLESIO_FOLLOW)
  });
  EXPECT_GE(kept, followed * 3 / 4);
}

TEST_P(PairsOfRandomCases, AreThoseOfAnyList) {
  for_cases([&](Case& drawn, support::Random& /*random*/) {
    Request& request = drawn.request;
    double const skin = 0.15 * reach_of(request);
    auto const particles = particles_of<Space>(request, request.system);
    drawn.options.kernels = GetParam();
    drawn.options.nearest = 0;
    drawn.options.shifts |= request.system.needs_shifts(reach_of(request) + skin);
    support::with_box(Space(), request.system, [&](auto const& box) {
      auto const list = build(Space(), particles, box, widened(request.rules, skin), drawn.options);
      expect_pairs<Space>(ListPairs(Space(), list, particles, box, request.rules),
                          {request.system, request.rules, drawn.options});
    });
  });
}

TEST_P(PairsOfRandomCases, AreThoseOfCells) {
  for_cases([&](Case& drawn, support::Random& /*random*/) {
    Request& request = drawn.request;
    if (request.system.is_batch()) return;
    Rules rules = detail::distance_rules(request.rules);
    rules.excluded_types = request.rules.excluded_types;
    request.system.active.reset();
    drawn.options.half = false;
    auto const particles = particles_of<Space>(request, request.system);
    expect_pairs<Space>(CellPairs(Space(), particles, request.system.box, rules,
                                  {drawn.options.strict, GetParam()}),
                        {request.system, rules, drawn.options});
  });
}

}  // namespace
}  // namespace plesio::test
