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
  double const scale = random.integer(0, 1) == 0 ? 0.99 : 1;
  int first = 0;
  for (std::size_t n = 0; n < std::max<std::size_t>(system.boxes.size(), 1); ++n) {
    Box& box = system.is_batch() ? system.boxes[n] : system.box;
    Triple<bool> const periodic{box.is_periodic(0), box.is_periodic(1), box.is_periodic(2)};
    double const own = periodic == Triple<bool>{true, true, true} ? scale : 1;
    box = {own * box.vector(0), own * box.vector(1), own * box.vector(2), periodic};
    for (int const end = first + (system.is_batch() ? system.sizes[n] : system.size()); first < end;
         ++first) {
      Vector& x = system.positions[first];
      x = own * x + step * Vector{random.real(-1, 1), random.real(-1, 1), random.real(-1, 1)};
      int const axis = random.integer(0, 9);
      if (axis < 3 && periodic[axis] && norm(box.vector(axis)) < 1e4 * step) x += box.vector(axis);
    }
  }
}

/// Whether images of special partners may be far, which is settled at a build.
bool has_far_images(Request const& request) {
  auto const is_small = [&](Box const& box) {
    return detail::geometry::far_images(box, 1.2 * reach_of(request)).any;
  };
  auto const& boxes = request.system.boxes;
  return request.rules.special != Rules().special &&
         (is_small(request.system.box) || std::any_of(boxes.begin(), boxes.end(), is_small));
}

/// Follows a case through a small and a large move, and returns whether the small one has kept the
/// list.
template <class Exec, class Scalar>
bool follow(Case drawn, Kernels kernels, support::Random& random) {
  Request& request = drawn.request;
  double const skin = 0.15 * reach_of(request);
  double const band = std::is_same_v<Scalar, float> ? 1e-6 * (reach_of(request) + skin) : 0;
  drawn.options.half = false;
  if (band > 0) drawn.options.nearest = 0;
  VerletList<Exec, Scalar> pairs(Exec(), request.rules, skin,
                                 {drawn.options.strict, kernels, 0.1, drawn.options.nearest});
  bool const may_change = has_far_images(request);
  bool kept = false;
  for (double const step : {0.0, skin / 6, skin}) {
    if (step > 0) stir(request.system, step, random);
    auto const particles = particles_of<Exec>(request, request.system);
    bool rebuilt = false;
    support::with_box(Exec(), request.system, [&](auto const& box) {
      bool const is_due = pairs.due(particles, box);
      if (is_due || random.integer(0, 1) == 0) {
        rebuilt = pairs.update(particles, box);
      } else {
        pairs.move(particles, box);
      }
      EXPECT_EQ(rebuilt, is_due);
    });
    kept = kept || !rebuilt;
    double farthest = 0;
    for (Vector const& x : request.system.positions) {
      farthest = std::max(farthest, request.system.needs_shifts(1e70) ? norm(x) : 0);
    }
    // Brute force could not try all the images in a wider band.
    bool const is_resolved = band == 0 || 1e-15 * farthest < skin;
    if (is_resolved && (rebuilt || !may_change)) {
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
  for_cases([&](Case& drawn, support::Random& random) {
    Request& request = drawn.request;
    double const skin = 0.15 * reach_of(request);
    auto const particles = particles_of<Space>(request, request.system);
    drawn.options.kernels = GetParam();
    drawn.options.nearest = 0;
    drawn.options.shifts |= request.system.needs_shifts(reach_of(request) + skin);
    NeighborList<> list;
    auto const check = [&](auto const& now, auto const& box) {
      expect_pairs<Space>(ListPairs(Space(), list, now, box, request.rules),
                          {request.system, request.rules, drawn.options});
    };
    support::with_box(Space(), request.system, [&](auto const& box) {
      list = build(Space(), particles, box, widened(request.rules, skin), drawn.options);
      check(particles, box);
    });
    // A half list with Newton's third law goes by the directions of the build.
    if (has_far_images(request) || request.as_float || drawn.options.newton) return;
    stir(request.system, skin / 6, random);
    support::with_box(Space(), request.system, [&](auto const& box) {
      check(particles_of<Space>(request, request.system), box);
    });
  });
}

TEST_P(PairsOfRandomCases, AreThoseOfCells) {
  for_cases([&](Case& drawn, support::Random& /*random*/) {
    Request& request = drawn.request;
    if (request.system.is_batch()) return;
    Rules const rules = cutoffs_of(request.rules);
    drawn.options.nearest = 0;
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
