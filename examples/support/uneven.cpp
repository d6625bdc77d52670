#include "support/uneven.hpp"

#include <cmath>

#include "support/random.hpp"
#include "support/workloads.hpp"

namespace plesio::support {
namespace {

constexpr double pi = 3.141592653589793;

}  // namespace

io::Snapshot grains(int count, double ratio) {
  Random random(default_seed);
  io::Snapshot frame;
  double volume = 0;
  for (int i = 0; i < count; ++i) {
    frame.radii.push_back(0.5 / std::cbrt(random.real(std::pow(ratio, -3), 1)));
    volume += 4 * pi / 3 * std::pow(frame.radii.back(), 3);
  }
  double const side = std::cbrt(volume / 0.6);
  frame.box = Box::periodic(side, side, side);
  for (int i = 0; i < count; ++i) {
    frame.positions.push_back({random.real(0, side), random.real(0, side), random.real(0, side)});
  }
  auto const unsorted = frame.positions;
  auto const order = order_by_cell(frame, 2);
  for (int i = 0; i < count; ++i) frame.positions[i] = unsorted[order[i]];
  return frame;
}

io::Snapshot grains_with_boulders(int count) {
  io::Snapshot frame = grains(count, 1.5);
  Random random(1);
  for (int n = 0; n < 4; ++n) frame.radii[random.integer(0, count - 1)] = 10;
  return frame;
}

Rules grain_rules() {
  Rules rules(0.1);
  rules.add_radii = true;
  return rules;
}

io::Snapshot plummer_sphere(int count) {
  Random random(default_seed);
  io::Snapshot frame;
  for (int i = 0; i < count; ++i) {
    double const r = 1 / std::sqrt(std::pow(random.real(0, 1), -2.0 / 3) - 1);
    double const z = random.real(-1, 1);
    double const angle = random.real(0, 2 * pi);
    double const across = std::sqrt(1 - z * z);
    frame.positions.push_back(r * Vector{across * std::cos(angle), across * std::sin(angle), z});
  }
  return frame;
}

}  // namespace plesio::support
