#include <Kokkos_Core.hpp>
#include <cmath>

#include <plesio/detail/dispatch.hpp>
#include <plesio/error.hpp>
#include <plesio/skin.hpp>

#include "base/message.hpp"
#include "geometry/lattice.hpp"
#include "rules/check_input.hpp"
#include "spaces/spaces.hpp"
#include "spaces/views.hpp"

namespace plesio {
namespace detail {
namespace {

struct SavePosition {
  Positions positions;
  Vector* saved;
  Reals radii;
  double* saved_radii;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    saved[i] = positions(static_cast<int>(i));
    if (radii.given()) saved_radii[i] = radii(i);
  }
};

KOKKOS_INLINE_FUNCTION void clear(Drift& drift) {
  for (double& value : drift.largest) value = -HUGE_VAL;
}

/// Each team merges its share into `total`. A graph could not safely capture a Kokkos reduction.
template <class ExecutionSpace>
struct MeasureDrift {
  Positions positions;
  Vector const* saved;
  Reals radii;
  double const* saved_radii;
  Triple<Vector> duals;
  Drift* total;

  KOKKOS_FUNCTION void operator()(
      typename Kokkos::TeamPolicy<ExecutionSpace>::member_type const& team) const {
    Drift drift{};
    clear(drift);
    int const length = divide_up(positions.size, team.league_size());
    int const end = min(positions.size, (team.league_rank() + 1) * length);
    for (int i = team.league_rank() * length + team.team_rank(); i < end; i += team.team_size()) {
      include(i, drift);
    }
    for (int n = 0; n < 7; ++n) {
      team.team_reduce(Kokkos::Max<double>(drift.largest[n]));
      if (team.team_rank() == 0) spaces::Atomics::max(total->largest + n, drift.largest[n]);
    }
  }

  KOKKOS_FUNCTION void include(int i, Drift& drift) const {
    auto const raise = [&](int n, double value) {
      drift.largest[n] = max(drift.largest[n], value);
    };
    Vector const x = positions(i);
    Vector const d{x[0] - saved[i][0], x[1] - saved[i][1], x[2] - saved[i][2]};
    double squared = dot(d, d);
    if (radii.given() && !(radii(i) <= saved_radii[i])) {
      double const moved = std::sqrt(squared) + (radii(i) - saved_radii[i]);
      squared = moved * moved;
    }
    raise(0, squared >= 0 ? squared : HUGE_VAL);
    for (int a = 0; a < 3; ++a) {
      raise(1 + a, dot(x, duals[a]));
      raise(4 + a, -dot(x, duals[a]));
    }
  }
};

/// A pair's distance has changed by at most its two displacements and the change of its S·H.
struct DecideRebuild {
  /// Left cleared, for the next check.
  Drift* drift;
  int* due;
  /// Whether the particles can be compared with the saved ones, and how many they are.
  bool comparable;
  int size;
  double skin;
  /// How the periodic vectors have changed, and the cutoff in units of each.
  Triple<Vector> changes;
  Vector reach;

  KOKKOS_FUNCTION void operator()(std::int64_t /*unused*/) const {
    *due = static_cast<int>(!comparable || (size > 0 && has_drifted()));
    clear(*drift);
  }

  [[nodiscard]] KOKKOS_FUNCTION bool has_drifted() const {
    // Shifts are at most 1, unless particles are far outside the box or the cutoff is longer than
    // it.
    Vector shifts{};
    for (int a = 0; a < 3; ++a) {
      double const spread = drift->largest[1 + a] + drift->largest[4 + a];
      shifts[a] = max(1.0, std::floor(spread + reach[a]));
    }
    double stretch = 0;
    for (int corner = 0; corner < 4; ++corner) {
      Vector const signs{shifts[0], corner % 2 == 0 ? shifts[1] : -shifts[1],
                         corner / 2 == 0 ? shifts[2] : -shifts[2]};
      Vector const moved = combine(signs, changes);
      stretch = max(stretch, std::sqrt(dot(moved, moved)));
    }
    return !(2 * std::sqrt(drift->largest[0]) + stretch <= skin);
  }
};

}  // namespace
}  // namespace detail

template <class ExecutionSpace>
Skin<ExecutionSpace>::Skin(ExecutionSpace const& exec, double cutoff, double skin)
    : exec_(exec), cutoff_(cutoff), skin_(skin) {
  if (cutoff < 0 || skin < 0 || !std::isfinite(cutoff + skin)) {
    throw InvalidInput(detail::message("the cutoff and the skin must be finite and not negative, ",
                                       "but are ", cutoff, " and ", skin));
  }
  detail::spaces::reallocate(exec, drift_, "plesio::drift");
  detail::spaces::reallocate(exec, due_, "plesio::rebuild_due");
  detail::spaces::for_each("plesio::skin::decide", exec, 1,
                           detail::DecideRebuild{drift_.data(), due_.data(), false, 0, 0, {}, {}});
}

template <class ExecutionSpace>
void Skin<ExecutionSpace>::save(detail::Columns const& particles, Box const& box) {
  detail::rules::check_radii(particles);
  detail::Positions const& positions = particles.positions;
  size_ = -1;
  has_radii_ = particles.radii.given();
  auto* const saved_radii = detail::spaces::reserve(exec_, saved_radii_, "plesio::saved_radii",
                                                    has_radii_ ? positions.size : 0);
  auto* const saved =
      detail::spaces::reserve(exec_, saved_, "plesio::saved_positions", positions.size);
  Kokkos::parallel_for("plesio::skin::save", detail::range(exec_, positions.size),
                       detail::SavePosition{positions, saved, particles.radii, saved_radii});
  size_ = positions.size;
  box_ = box;
}

template <class ExecutionSpace>
void Skin<ExecutionSpace>::compare(detail::Columns const& particles, Box const& box) {
  detail::rules::check_radii(particles);
  detail::Positions const& positions = particles.positions;
  auto const duals = detail::geometry::given_lattice(box).duals;
  bool const is_alike = positions.size == size_ && particles.radii.given() == has_radii_;
  detail::DecideRebuild decide{drift_.data(), due_.data(), is_alike, size_, skin_, {}, {}};
  for (int a = 0; a < 3; ++a) {
    decide.comparable = decide.comparable && box.is_periodic(a) == box_.is_periodic(a);
    if (!box.is_periodic(a)) continue;
    decide.reach[a] = cutoff_ * detail::geometry::length(duals[a]);
    for (int k = 0; k < 3; ++k) decide.changes[a][k] = box.vector(a)[k] - box_.vector(a)[k];
  }
  if (decide.comparable) {
    constexpr bool on_host = detail::runs_on_host<ExecutionSpace>;
    int const teams = on_host ? detail::concurrency(exec_) : detail::min(size_ / 1024 + 1, 256);
    detail::spaces::for_teams(
        "plesio::skin::measure",
        Kokkos::TeamPolicy<ExecutionSpace>(exec_, teams, on_host ? 1 : 512),
        detail::MeasureDrift<ExecutionSpace>{positions, saved_.data(), particles.radii,
                                             saved_radii_.data(), duals, drift_.data()});
  }
  Kokkos::parallel_for("plesio::skin::decide", detail::range(exec_, 1), decide);
}

template <class ExecutionSpace>
bool Skin<ExecutionSpace>::read_answer() const {
  return detail::spaces::read_back(exec_, due_.data()) != 0;
}

#define PLESIO_INSTANTIATE(Space) template class Skin<Space>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)
#undef PLESIO_INSTANTIATE

}  // namespace plesio
