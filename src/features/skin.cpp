#include <Kokkos_Core.hpp>
#include <cmath>

#include <plesio/error.hpp>
#include <plesio/skin.hpp>

#include "base/message.hpp"
#include "geometry/lattice.hpp"
#include "kokkos/on_device.hpp"
#include "kokkos/spaces.hpp"
#include "kokkos/views.hpp"

namespace plesio {
namespace detail {
namespace {

struct SavePosition {
  Positions positions;
  Vector* saved;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    saved[i] = positions(static_cast<int>(i));
  }
};

struct MeasureDrift {
  using value_type = Drift;

  Positions positions;
  Vector const* saved;
  Triple<Vector> duals;

  KOKKOS_FUNCTION static void init(Drift& drift) {
    for (double& value : drift.largest) value = -HUGE_VAL;
  }
  KOKKOS_FUNCTION static void join(PLESIO_JOINED Drift& drift, PLESIO_JOINED Drift const& more) {
    for (int n = 0; n < 7; ++n) {
      drift.largest[n] = max<double>(drift.largest[n], more.largest[n]);
    }
  }
  KOKKOS_FUNCTION void operator()(std::int64_t i, Drift& drift) const {
    Vector const x = positions(static_cast<int>(i));
    Vector const d{x[0] - saved[i][0], x[1] - saved[i][1], x[2] - saved[i][2]};
    Drift own{{dot(d, d) >= 0 ? dot(d, d) : HUGE_VAL}};
    for (int a = 0; a < 3; ++a) {
      own.largest[1 + a] = dot(x, duals[a]);
      own.largest[4 + a] = -own.largest[1 + a];
    }
    join(drift, own);
  }
};

/// A pair's distance has changed by at most its two displacements and the change of its S·H.
struct DecideRebuild {
  Drift const* drift;
  int* due;
  /// Whether the particles can be compared with the saved ones, and how many they are.
  bool comparable;
  int size;
  double skin;
  /// How the periodic vectors have changed, and the cutoff in units of each.
  Triple<Vector> changes;
  Vector reach;

  KOKKOS_FUNCTION void operator()(std::int64_t /*unused*/) const {
    if (!comparable || size == 0) {
      *due = comparable ? 0 : 1;
      return;
    }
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
    *due = 2 * std::sqrt(drift->largest[0]) + stretch <= skin ? 0 : 1;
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
  detail::reallocate(exec, drift_, "plesio::drift");
  detail::reallocate(exec, due_, "plesio::rebuild_due");
}

template <class ExecutionSpace>
void Skin<ExecutionSpace>::save(detail::Positions const& positions, Box const& box) {
  size_ = -1;
  auto* const saved = detail::reserve(exec_, saved_, "plesio::saved_positions", positions.size);
  Kokkos::parallel_for("plesio::skin::save", detail::range(exec_, positions.size),
                       detail::SavePosition{positions, saved});
  size_ = positions.size;
  box_ = box;
}

template <class ExecutionSpace>
void Skin<ExecutionSpace>::compare(detail::Positions const& positions, Box const& box) {
  auto const duals = detail::given_lattice(box).duals;
  detail::DecideRebuild decide{
      drift_.data(), due_.data(), positions.size == size_, size_, skin_, {}, {}};
  for (int a = 0; a < 3; ++a) {
    decide.comparable = decide.comparable && box.is_periodic(a) == box_.is_periodic(a);
    if (!box.is_periodic(a)) continue;
    decide.reach[a] = cutoff_ * detail::length(duals[a]);
    for (int k = 0; k < 3; ++k) decide.changes[a][k] = box.vector(a)[k] - box_.vector(a)[k];
  }
  if (decide.comparable) {
    Kokkos::parallel_reduce("plesio::skin::measure", detail::range(exec_, size_),
                            detail::MeasureDrift{positions, saved_.data(), duals}, drift_);
  }
  Kokkos::parallel_for("plesio::skin::decide", detail::range(exec_, 1), decide);
}

template <class ExecutionSpace>
bool Skin<ExecutionSpace>::read_answer() const {
  return detail::read_back(exec_, due_.data()) != 0;
}

#define PLESIO_INSTANTIATE(Space) template class Skin<Space>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio
