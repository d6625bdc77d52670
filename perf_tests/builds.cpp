#include <Kokkos_Core.hpp>

#include <plesio/io/positions_view.hpp>
#include <plesio/plesio.hpp>

#include "suite.hpp"
#include "support/names.hpp"

namespace plesio::perf {
namespace {

using Space = Kokkos::DefaultExecutionSpace;
using support::Order;

constexpr bool on_gpu = !std::is_same_v<Space, Kokkos::DefaultHostExecutionSpace>;

/// A full CSR list of a periodic box, from double positions in spatial order, with the default
/// kernels; or what `traits`, words between slashes, say instead.
struct Variant {
  std::string workload;
  std::string traits;

  [[nodiscard]] bool has(std::string const& trait) const {
    return ('/' + traits + '/').find('/' + trait + '/') != std::string::npos;
  }

  [[nodiscard]] Options options() const {
    Options result;
    result.half = has("half");
    result.shifts = has("shifts");
    result.sorted = has("sorted");
    result.layout = has("padded") ? Layout::padded : Layout::csr;
    result.kernels = has("portable") ? Kernels::portable : Kernels::automatic;
    return result;
  }
};

/// The time of a plain fill of `words` ints.
double floor_seconds(std::int64_t words) {
  Kokkos::View<int*> const buffer("floor", words);
  return support::median_seconds(Suite::repeats, [&] {
    Kokkos::deep_copy(Space(), buffer, 0);
    detail::wait_for(Space());
  });
}

template <class Scalar>
void build_frames(benchmark::State& state, Suite& suite, Variant const& variant) {
  auto const& workload =
      suite.workload(variant.workload, variant.has("shuffled") ? Order::shuffled : Order::spatial);
  std::vector<Kokkos::View<Scalar* [3]>> positions;
  positions.reserve(workload.frames.size());
  for (auto const& frame : workload.frames)
    positions.push_back(io::positions_view<Scalar>(Space(), frame));
  bool const open = variant.has("open");
  auto const box = [&](std::size_t n) { return open ? Box::open() : workload.frames[n].box; };

  Options const options = variant.options();
  Builder builder(Space(), options);
  NeighborList<> list;
  std::int64_t pairs = 0;
  double const seconds = Suite::measure(state, [&] {
    pairs = 0;
    for (std::size_t n = 0; n < positions.size(); ++n) {
      builder.build(list, positions[n], box(n), workload.cutoff);
      pairs += list.pairs();
    }
  });
  suite.check_pairs(
      variant.workload + (open ? "/open" : "") + (variant.has("float") ? "/float" : ""),
      options.half ? 2 * pairs : pairs);

  if (positions.size() == 1) {
    auto const profile = [&] {
      return builder.profile(list, positions[0], box(0), workload.cutoff);
    };
    for (auto const& phase : support::median_phases(on_gpu ? 5 : 1, profile)) {
      state.counters[phase.name + "_ms"] = 1e3 * phase.seconds;
    }
  }
  state.SetLabel(support::name_of(list.options().kernels));
  list = {};
  state.counters["pairs"] = static_cast<double>(pairs);
  state.counters["time_over_floor"] = seconds / floor_seconds(options.shifts ? 4 * pairs : pairs);
  auto const peer = suite.cabana().find(variant.workload);
  if (open && peer != suite.cabana().end()) {
    state.counters["speedup_over_cabana"] = peer->second.seconds / seconds;
  }
}

std::vector<std::string> traits_to_run(std::string const& workload) {
  if (workload == "batch-4k") return {"csr/shifts"};
  // One build of these takes a CPU core many seconds.
  if (!on_gpu && workload == "lj-16m") return {"csr"};
  if (!on_gpu && workload == "water-500k") return {"csr/open"};

  std::vector<std::string> traits;
  if (has_peers(workload)) traits = {"csr/open", "padded/open"};
  if (has_peers(workload) && on_gpu)
    traits.insert(traits.end(), {"csr/open/portable", "padded/open/portable"});
  traits.insert(traits.end(), {"csr", "padded", "csr/half", "csr/float"});
  if (workload == "lj-1m" && on_gpu) traits.insert(traits.end(), {"csr/shifts", "csr/sorted"});
  traits.insert(traits.end(), {"csr/shuffled", "padded/shuffled"});
  return traits;
}

}  // namespace

void add_plesio_builds(Suite& suite, std::string const& workload) {
  for (auto const& traits : traits_to_run(workload)) {
    Variant const variant{workload, traits};
    suite.add((workload + "/plesio/").append(traits), [&suite, variant](benchmark::State& state) {
      (variant.has("float") ? build_frames<float> : build_frames<double>)(state, suite, variant);
    });
  }
}

}  // namespace plesio::perf
