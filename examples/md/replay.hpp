#pragma once

// Runs many steps as one CUDA graph, in which the GPU decides by itself when to rebuild the list.

#include <Kokkos_Core.hpp>
#include <functional>
#include <memory>
#include <stdexcept>
#include <utility>

#include "atoms.hpp"

#ifdef KOKKOS_ENABLE_CUDA

template <class Pairs>
class Replay {
 public:
  /// `run(n)` takes n steps, and updates `pairs` before each. The graph holds `steps` of them.
  Replay(Atoms const& atoms, Pairs& pairs, std::function<void(int)> run, int steps)
      : atoms_(atoms), pairs_(pairs), run_(std::move(run)), steps_(steps) {
    if (!has_graphs_) return;
    // Each kernel must have run before it is captured, and the last step has other ones.
    save();
    run_(2);
    restore();
    capture();
  }

  /// Runs the steps. If the list outgrows its memory, it undoes them and returns false. So it
  /// does with the portable kernels, which a graph cannot rebuild with.
  bool operator()() {
    if (!has_graphs_) return false;
    if (!graph_) capture();
    save();
    check(cudaGraphLaunch(graph_.get(), Space().cuda_stream()));
    if (pairs_.finish()) return true;
    restore();
    graph_.reset();
    return false;
  }

 private:
  static void check(cudaError_t result) {
    if (result != cudaSuccess) throw std::runtime_error(cudaGetErrorString(result));
  }

  void save() const {
    Kokkos::deep_copy(Space(), x_, atoms_.x);
    Kokkos::deep_copy(Space(), v_, atoms_.v);
  }

  void restore() const {
    Kokkos::deep_copy(Space(), atoms_.x, x_);
    Kokkos::deep_copy(Space(), atoms_.v, v_);
  }

  void capture() {
    cudaGraph_t recorded = nullptr;
    cudaGraphExec_t graph = nullptr;
    check(cudaStreamBeginCapture(Space().cuda_stream(), cudaStreamCaptureModeGlobal));
    try {
      run_(steps_);
    } catch (...) {
      // Kokkos ends the program if a view is freed during a capture.
      if (cudaStreamEndCapture(Space().cuda_stream(), &recorded) == cudaSuccess)
        cudaGraphDestroy(recorded);
      throw;
    }
    check(cudaStreamEndCapture(Space().cuda_stream(), &recorded));
    check(cudaGraphInstantiateWithFlags(&graph, recorded, 0));
    graph_.reset(graph, cudaGraphExecDestroy);
    check(cudaGraphDestroy(recorded));
    check(cudaGraphUpload(graph, Space().cuda_stream()));
  }

  Atoms atoms_;
  Pairs& pairs_;
  std::function<void(int)> run_;
  int steps_;
  bool has_graphs_ = pairs_.statistics().kernels == plesio::Kernels::native;
  std::shared_ptr<CUgraphExec_st> graph_;
  Vectors x_{"saved x", atoms_.x.extent(0)};
  Vectors v_{"saved v", atoms_.v.extent(0)};
};

#else

/// Without CUDA the caller runs the steps itself.
template <class Pairs>
struct Replay {
  Replay(Atoms const& /*atoms*/, Pairs& /*pairs*/, std::function<void(int)> const& /*run*/,
         int /*steps*/) {}

  bool operator()() const { return false; }
};

#endif
