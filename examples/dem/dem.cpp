// Shears a packing of grains between Lees-Edwards boundaries:
//
//   plesio_dem FILE
//
// FILE has radii and an upright periodic box, as examples/data/grains.data does.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <cstdio>

#include <plesio/io/positions_view.hpp>
#include <plesio/plesio.hpp>

#include "contact.hpp"

namespace {

using plesio::Vector;
using Space = Kokkos::DefaultExecutionSpace;

constexpr double time_step = 0.001;
constexpr double shear_rate = 0.5;
constexpr double skin_width = 0.1;
constexpr int steps = 1250;
constexpr int print_interval = 250;

struct Packing {
  Kokkos::View<double* [3]> x;
  Kokkos::View<Grain*> grains;
  Kokkos::View<Load*> loads;
  Kokkos::View<double*> radii;
  Kokkos::View<int*> ids;
  Vector sides;
  /// How far the image above has moved along x.
  double offset;

  [[nodiscard]] plesio::Box box() const {
    return {{sides[0], 0, 0}, {offset, sides[1], 0}, {0, 0, sides[2]}};
  }
  [[nodiscard]] KOKKOS_FUNCTION Vector position(int i) const { return {x(i, 0), x(i, 1), x(i, 2)}; }
  [[nodiscard]] KOKKOS_FUNCTION double image_speed() const { return shear_rate * sides[1]; }
};

/// The grains start with the velocities of the flow.
Packing load(plesio::io::Snapshot const& snapshot) {
  auto const& box = snapshot.box;
  Vector const sides{box.vector(0)[0], box.vector(1)[1], box.vector(2)[2]};
  bool suits = !snapshot.radii.empty();
  for (int a = 0; a < 3; ++a)
    suits = suits && box.is_periodic(a) && plesio::norm(box.vector(a)) == sides[a];
  if (!suits) throw plesio::InvalidInput("the file needs radii and an upright periodic box");
  auto const n = snapshot.radii.size();
  Packing p{plesio::io::positions_view(Space(), snapshot),
            Kokkos::View<Grain*>("grains", n),
            Kokkos::View<Load*>("loads", n),
            Kokkos::View<double*>("radii", n),
            Kokkos::View<int*>("ids", n),
            sides,
            0};
  Kokkos::deep_copy(p.radii,
                    Kokkos::View<double const*, Kokkos::HostSpace>(snapshot.radii.data(), n));
  Kokkos::parallel_for(
      "start", n, KOKKOS_LAMBDA(int i) {
        p.grains(i) = {{shear_rate * p.x(i, 1), 0, 0}, {}, p.radii(i)};
        p.ids(i) = i;
      });
  return p;
}

/// Gives each grain half a step's impulse, and then moves it for a `time`.
void kick(Packing const& p, double time) {
  Kokkos::parallel_for(
      "kick", p.ids.size(), KOKKOS_LAMBDA(int i) {
        Grain& grain = p.grains(i);
        grain.velocity += time_step / 2 / grain.mass() * p.loads(i).force;
        grain.spin +=
            time_step / 2 / (0.4 * grain.mass() * grain.radius * grain.radius) * p.loads(i).torque;
        for (int k = 0; k < 3; ++k) p.x(i, k) += time * grain.velocity[k];
      });
}

/// Takes the least skewed box with the same images, and the image of each grain that is in it.
void wrap(Packing& p) {
  p.offset -= p.sides[0] * std::round(p.offset / p.sides[0]);
  plesio::Box const box = p.box();
  Kokkos::parallel_for(
      "wrap", p.ids.size(), KOKKOS_LAMBDA(int i) {
        p.grains(i).velocity[0] -= std::floor(box.fractional(p.position(i))[1]) * p.image_speed();
        Vector const inside = box.wrap(p.position(i));
        for (int k = 0; k < 3; ++k) p.x(i, k) = inside[k];
      });
}

void add_up_contacts(Packing const& p, plesio::NeighborList<> const& list,
                     Kokkos::View<Vector*> const& slips, double time) {
  plesio::Box const box = p.box();
  plesio::sum_per_particle<Load>(
      Space(), list,
      KOKKOS_LAMBDA(int i, plesio::Neighbor const& neighbor, Load& sum) {
        Grain other = p.grains(neighbor.index);
        other.velocity[0] += neighbor.shift[1] * p.image_speed();
        Vector const d =
            p.position(neighbor.index) - p.position(i) + box.translation(neighbor.shift);
        sum += touch(p.grains(i), other, d, slips(list.slot(i, neighbor.column)), time);
      },
      KOKKOS_LAMBDA(int i, Load const& sum) { p.loads(i) = sum; });
}

void report(int step, Packing const& p) {
  auto const loads = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), p.loads);
  Load total{};
  double forces = 0;
  double torques = 0;
  for (std::size_t i = 0; i < loads.size(); ++i) {
    total += loads(i);
    forces += plesio::norm(loads(i).force);
    torques += plesio::norm(loads(i).torque);
  }
  auto const n = static_cast<double>(loads.size());
  if (step == 0)
    std::printf("%6s %18s %18s %18s %9s\n", "step", "mean force", "mean torque", "shear stress",
                "contacts");
  std::printf("%6d %18.12f %18.12f %18.12f %9.0f\n", step, forces / n, torques / n,
              -total.shear / p.box().volume(), total.contacts);
}

void simulate(Packing p, double largest_radius) {
  plesio::Particles particles(p.x);
  particles.radii = p.radii;
  particles.ids = p.ids;
  plesio::Rules rules(skin_width);
  rules.add_radii = true;
  plesio::Options options;
  options.shifts = true;
  plesio::Builder builder(Space(), options);
  plesio::NeighborList<> list;
  plesio::Skin skin(Space(), 2 * largest_radius, skin_width);
  plesio::PairData<Vector, plesio::Symmetry::antisymmetric> slips(Space(), 64);

  for (int step = 0; step <= steps; ++step) {
    if (step > 0) kick(p, time_step);
    if (skin.needs_rebuild(particles, p.box())) {
      slips.save(list, particles, p.box());
      wrap(p);
      builder.build(list, particles, p.box(), rules);
      slips.restore(list, particles, p.box());
      skin.remember(particles, p.box());
    }
    add_up_contacts(p, list, slips.values(), step > 0 ? time_step : 0);
    if (step % print_interval == 0) report(step, p);
    if (step == 0) continue;
    kick(p, 0);
    p.offset += p.image_speed() * time_step;
  }
}

}  // namespace

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  try {
    if (argc != 2) throw plesio::InvalidInput("usage: plesio_dem FILE");
    auto const snapshot = plesio::io::read_snapshot(argv[1]);
    Packing const packing = load(snapshot);
    simulate(packing, *std::max_element(snapshot.radii.begin(), snapshot.radii.end()));
  } catch (std::exception const& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
