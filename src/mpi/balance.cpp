#include "mpi/balance.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>
#include <tuple>

#include <plesio/error.hpp>

#include "base/message.hpp"

namespace plesio::detail::mpi {
namespace {

/// Numbers the doubles in rising order, so that a bisection needs 64 steps wherever they lie.
double double_numbered(std::uint64_t number) {
  constexpr std::uint64_t sign = std::uint64_t{1} << 63U;
  std::uint64_t const bits = (number & sign) != 0 ? number ^ sign : ~number;
  double value = 0;
  std::memcpy(&value, &bits, sizeof value);
  return std::isnan(value) ? std::copysign(HUGE_VAL, value) : value;
}

}  // namespace

Vector Cuts::center(int rank) const {
  Vector middle{};
  for (int a = 0; a < 3; rank /= grid[a++]) {
    int const n = rank % grid[a];
    double const* const own = values.data() + tree().first_cut(a, rank / grid[a]);
    double const low = n > 0 ? std::clamp(own[n - 1] / scales[a], 0.0, 1.0) : 0;
    double const high = n + 1 < grid[a] ? std::clamp(own[n] / scales[a], 0.0, 1.0) : 1;
    middle[a] = (low + high) / 2;
  }
  return middle;
}

Balancer::Balancer(Decomposition const& box, std::vector<WeightedPosition> const& particles,
                   int ranks)
    : box_(box), wanted_(ranks), found_(ranks), bits_(ranks) {
  cuts_.values.resize(ranks - 1);
  for (int a = 0; a < 3; ++a) cuts_.scales[a] = 1 / geometry::length(box.duals[a]);
  items_.reserve(particles.size() + 1);
  for (auto const& [x, weight] : particles) {
    if (weight < 0 || !std::isfinite(weight)) {
      throw InvalidInput(message("the weight of particle ", items_.size(),
                                 " must be finite and not negative, but is ", weight));
    }
    items_.push_back({cuts_.tree().keys(box, x), weight, 0, 0});
  }
  items_.push_back({{}, 0, INT_MAX, 0});
}

Cuts Balancer::run(Ranks const& ranks, Triple<int> const& grid) {
  cuts_.grid = choose_grid(ranks, grid);
  double heaviest = 0;
  for (Item const& item : items_) heaviest = max(heaviest, item.weight);
  ranks.maximize(&heaviest, 1);
  for (int axis = 2, nodes = 1; axis >= 0; nodes *= cuts_.grid[axis--]) {
    if (cuts_.grid[axis] == 1) continue;
    sort_items(axis, heaviest);
    find_cuts(ranks, axis, nodes);
    for (std::size_t n = 0; n + 1 < items_.size(); ++n) {
      items_[n].node = cuts_.tree().child(axis, items_[n].node, items_[n].keys[axis]);
    }
  }
  return std::move(cuts_);
}

Triple<int> Balancer::choose_grid(Ranks const& ranks, Triple<int> const& wanted) const {
  std::array<double, 6> largest{};
  largest.fill(-HUGE_VAL);
  for (std::size_t n = 0; n + 1 < items_.size(); ++n) {
    for (int a = 0; a < 3; ++a) {
      largest.at(a) = max(largest.at(a), items_[n].keys[a]);
      largest.at(3 + a) = max(largest.at(3 + a), -items_[n].keys[a]);
    }
  }
  ranks.maximize(largest.data(), largest.size());
  Decomposition filled = box_;
  filled.periodic = {};
  filled.range = {{-largest[3], -largest[4], -largest[5]}, {largest[0], largest[1], largest[2]}};
  cut(filled, wanted, ranks.rank(), ranks.size());
  return filled.grid;
}

void Balancer::sort_items(int axis, double heaviest) {
  std::sort(items_.begin(), items_.end(), [&](Item const& a, Item const& b) {
    return std::tie(a.node, a.keys[axis]) < std::tie(b.node, b.keys[axis]);
  });
  std::int64_t sum = 0;
  for (Item& item : items_) {
    item.before = sum;
    // If no particle weighs anything, they all count alike.
    sum += std::llround(0x1p24 * (heaviest > 0 ? item.weight / heaviest : 1));
  }
}

/// Of this rank's particles in `node`.
std::int64_t Balancer::weight_below(int axis, int node, double key) const {
  auto const first_from = [&](double limit) {
    return std::partition_point(items_.begin(), items_.end(), [&](Item const& item) {
      return std::tie(item.node, item.keys[axis]) < std::tie(node, limit);
    });
  };
  return first_from(key)->before - first_from(-HUGE_VAL)->before;
}

/// Each cut is the highest key that has no more than its share of its node's weight below it.
void Balancer::find_cuts(Ranks const& ranks, int axis, int nodes) {
  int const parts = cuts_.grid[axis];
  int const count = nodes * (parts - 1);
  for (int n = 0; n < count; ++n) wanted_[n] = weight_below(axis, n / (parts - 1), HUGE_VAL);
  ranks.add_up(wanted_.data(), count);
  for (int n = 0; n < count; ++n) {
    int const below = n % (parts - 1) + 1;
    wanted_[n] = wanted_[n] / parts * below + wanted_[n] % parts * below / parts;
    bits_[n] = 0;
  }
  for (std::uint64_t bit = std::uint64_t{1} << 63U; bit != 0; bit /= 2) {
    for (int n = 0; n < count; ++n) {
      found_[n] = weight_below(axis, n / (parts - 1), double_numbered(bits_[n] | bit));
    }
    ranks.add_up(found_.data(), count);
    for (int n = 0; n < count; ++n) bits_[n] |= found_[n] <= wanted_[n] ? bit : 0;
  }
  int const first = cuts_.tree().first_cut(axis, 0);
  for (int n = 0; n < count; ++n) cuts_.values[first + n] = double_numbered(bits_[n]);
}

}  // namespace plesio::detail::mpi
