#include <Kokkos_Core.hpp>
#include <algorithm>

#include <plesio/plesio.hpp>

#ifdef PLESIO_NATIVE_CUDA
#include <plesio/cuda/check.hpp>
#endif

#include "peak_memory.hpp"
#include "suite.hpp"
#include "support/names.hpp"
#include "support/upload.hpp"
#include "variant.hpp"

namespace plesio::perf {
namespace {

using support::Order;

/// The time of a plain fill of `words` ints.
double floor_seconds(std::int64_t words) {
  Kokkos::View<int*> const buffer("floor", words);
  return support::median_seconds(Suite::repeats, [&] {
    Kokkos::deep_copy(Space(), buffer, 0);
    detail::wait_for(Space());
  });
}

/// Measured once in each run, whichever benchmarks that has.
double lj_1m_seconds_per_pair() {
  static double const seconds = [] {
    auto const workload = support::make_workload("lj-1m", Order::spatial);
    auto const& frame = workload.frames.front();
    auto const x = io::positions_view(Space(), frame);
    Builder builder{Space()};
    NeighborList<> list;
    auto const build = [&] { builder.build(list, x, frame.box, workload.cutoff); };
    double const median = support::median_seconds(Suite::repeats, build);
    return median / static_cast<double>(list.pairs());
  }();
  return seconds;
}

/// One system, or a batch if the workload has several.
support::System system_of(support::Workload const& workload, Variant const& variant) {
  support::System system;
  if (workload.frames.size() > 1) {
    for (auto const& frame : workload.frames) system.join(frame);
    return system;
  }
  system = workload.frames.front();
  auto& x = system.positions;
  double const side = system.box.vector(0)[0];
  if (variant.has("open")) system.box = Box::open();
  if (variant.has("skewed")) {
    system.box = {{side, 0, 0}, {37 * side, side, 0}, {-11 * side, 23 * side, side}};
  }
  if (variant.has("stray")) x.front()[0] = 1e12;
  if (variant.has("gas")) {
    double const edge = 2 * workload.cutoff;
    auto const in_knot = [&](Vector const& r) { return std::max({r[0], r[1], r[2]}) < edge; };
    x.erase(std::remove_if(x.begin(), x.end(), in_knot), x.end());
  }
  return system;
}

/// Views for i, j and the shifts.
EdgeViews<> edge_views(std::int64_t pairs) {
  EdgeViews<> views;
  views.i = Kokkos::View<int*>("i", pairs);
  views.j = Kokkos::View<int*>("j", pairs);
  views.shifts = Kokkos::View<int* [3], Kokkos::LayoutRight>("shifts", pairs);
  return views;
}

void add_ratios(benchmark::State& state, Suite& suite, Variant const& variant, double seconds,
                std::int64_t pairs) {
  int const words =
      variant.has("edges") ? 5 : detail::search::entry_bytes(variant.has("shifts")) / 4;
  state.counters["pairs"] = static_cast<double>(pairs);
  state.counters["pairs_per_second"] = static_cast<double>(pairs) / seconds;
  state.counters["time_over_floor"] = seconds / floor_seconds(words * pairs);
  std::string list = variant.system();
  for (std::string const trait : {"half", "edges"}) {
    if (variant.has(trait)) list += '/' + trait;
  }
  suite.compare(state, list, seconds);
  if (variant.traits == "csr" && variant.workload != "lj-1m" && variant.workload != "lj-32k") {
    state.counters["pair_time_over_lj_1m"] =
        seconds / static_cast<double>(pairs) / lj_1m_seconds_per_pair();
  }
}

/// The time of `work`, if the host waits only after so many `calls`.
template <class Work>
double measure_queue(benchmark::State& state, int calls, Work const& work) {
  double const seconds = support::median_seconds(Suite::repeats, [&] {
    for (int n = 0; n < calls; ++n) work();
    detail::wait_for(Space());
  });
  Suite::charge(state, seconds / calls);
  return seconds / calls;
}

/// Captures `work` in a CUDA graph, and measures its launches.
template <class Work>
double measure_graph([[maybe_unused]] benchmark::State& state, [[maybe_unused]] Work const& work) {
#ifdef PLESIO_NATIVE_CUDA
  cudaStream_t const stream = Space().cuda_stream();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  cuda::check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), "capturing");
  work();
  cuda::check(cudaStreamEndCapture(stream, &graph), "capturing");
  cuda::check(cudaGraphInstantiateWithFlags(&replay, graph, 0), "instantiating");
  double const seconds = Suite::measure(state, [&] {
    cuda::check(cudaGraphLaunch(replay, stream), "launching");
    detail::wait_for(Space());
  });
  cudaGraphExecDestroy(replay);
  cudaGraphDestroy(graph);
  return seconds;
#else
  throw std::runtime_error("a graph needs CUDA");
#endif
}

/// The speed of a CPU drifts, so there each build takes turns with the plain one of `lj-32k`.
/// The counter compares their times for each particle.
template <class Work>
double measure_against_liquid(benchmark::State& state, int particles, Work const& work) {
  static auto const liquid = support::make_workload("lj-32k", Order::spatial);
  auto const& frame = liquid.frames.front();
  auto const x = io::positions_view(Space(), frame);
  Builder builder{Space()};
  NeighborList<> list;
  double const seconds = Suite::measure_against(
      state, [&] { builder.build(list, x, frame.box, liquid.cutoff); }, work, "time_over_liquid");
  state.counters["time_over_liquid"].value *= static_cast<double>(x.extent(0)) / particles;
  return seconds;
}

template <class Work>
double measure_as_asked(benchmark::State& state, Variant const& variant, int particles,
                        Work const& work) {
  if (!on_gpu) return measure_against_liquid(state, particles, work);
  if (variant.has("graph")) return measure_graph(state, work);
  return measure_queue(state, variant.has("queued") ? 20 : 1, work);
}

template <class Scalar>
void time_builds(benchmark::State& state, Suite& suite, Variant const& variant) {
  auto const& workload =
      suite.workload(variant.workload, variant.has("shuffled") ? Order::shuffled : Order::spatial);
  auto const system = system_of(workload, variant);
  auto const x = io::positions_view<Scalar>(Space(), system);
  Options options = variant.options();
  if (variant.has("fixed"))
    options.capacity = build(Space(), x, system.box, workload.cutoff).max_count();
  Builder builder(Space(), options);
  NeighborList<> list;
  double seconds = 0;
  support::with_box(Space(), system, [&](auto const& box) {
    auto const peak = peak_bytes([&] {
      for (int n = 0; n < 2; ++n) builder.build(list, x, box, workload.cutoff);
    });
    state.counters["peak_bytes"] = static_cast<double>(peak);
    bool const edges = variant.has("edges");
    auto const views = edge_views(edges ? list.pairs() : 0);
    bool const upload = variant.has("upload");
    auto const work = [&] {
      upload ? builder.build(list, x, Batch(Space(), system.sizes, system.boxes), workload.cutoff)
             : builder.build(list, x, box, workload.cutoff);
      if (edges) write_edges(Space(), list, x, box, views);
    };
    seconds = measure_as_asked(state, variant, system.size(), work);
    count_phases(state, [&] { return builder.profile(list, x, box, workload.cutoff); });
    if (!edges) return;
    double const writing = support::median_seconds(Suite::repeats, [&] {
      write_edges(Space(), list, x, box, views);
      detail::wait_for(Space());
    });
    state.counters["write_edges_ms"] = 1e3 * writing;
    state.counters["write_edges_over_floor"] = writing / floor_seconds(5 * list.pairs());
  });
  if (!builder.finish(list)) throw std::runtime_error("the list outgrew its capacity");
  state.counters["particles"] = system.size();
  state.counters["list_bytes"] = list_bytes(list);
  auto const pairs = list.pairs();
  suite.check_pairs(variant.system(), variant.has("half") ? 2 * pairs : pairs);
  state.SetLabel(support::name_of(list.options().kernels));
  list = {};
  add_ratios(state, suite, variant, seconds, pairs);
}

/// Both layouts, with each combination of `choices`.
std::vector<std::string> combinations(std::string const& common,
                                      std::vector<std::string> const& choices) {
  std::vector<std::string> all{"csr" + common, "padded" + common};
  for (auto const& choice : choices) {
    for (auto const& traits : std::vector(all)) all.push_back((traits + '/').append(choice));
  }
  return all;
}

std::vector<std::string> traits_to_run(std::string const& workload) {
  if (workload == "knot-1m") return {"csr", "csr/gas"};
  if (workload == "gas-1m") return {"csr", "padded", "csr/half", "csr/portable"};
  // One build of these takes a CPU core many seconds.
  if (!on_gpu && (workload == "lj-16m" || workload == "water-500k")) return {"csr"};

  std::vector<std::string> traits;
  auto const add = [&](std::vector<std::string> const& more) {
    traits.insert(traits.end(), more.begin(), more.end());
  };
  bool const batch = workload == "batch-4k";
  if (batch) add({"csr/shifts/upload", "csr/shifts/edges", "csr/shifts/nearest"});
  if (has_peers(workload)) add(combinations("/open", {on_gpu ? "portable" : "half"}));
  if (workload == "lj-32k" && on_gpu) {
    for (auto const* way : {"/fixed", "/fixed/queued", "/fixed/graph"}) add(combinations(way, {}));
  }
  if (workload == "lj-1m" && on_gpu) {
    add({"csr/shifts", "csr/sorted", "csr/nearest", "csr/skewed", "csr/open/stray"});
  }
  // The order comes last, so that each is generated once.
  add(combinations(batch ? "/shifts" : "", {"half", "float", "portable", "shuffled"}));
  return traits;
}

}  // namespace

void add_plesio_builds(Suite& suite, std::string const& workload) {
  for (auto const& traits : traits_to_run(workload)) {
    Variant const variant{workload, traits};
    suite.add((workload + "/plesio/").append(traits), [&suite, variant](benchmark::State& state) {
      (variant.has("float") ? time_builds<float> : time_builds<double>)(state, suite, variant);
    });
  }
}

}  // namespace plesio::perf
