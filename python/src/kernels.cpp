#include "kernels.hpp"

#include <Kokkos_Core.hpp>
#include <map>

#include "batch_kernels.hpp"
#include "features/kernel_set.hpp"
#include "features/write_edges.hpp"
#include "spaces/stream.hpp"
#include "start_kokkos.hpp"

namespace plesio::detail::python {
namespace {

// NOLINTBEGIN(portability-template-virtual-member-function): each is valid for every space.
template <class ExecutionSpace>
class KernelsOn final : public Kernels {
 public:
  explicit KernelsOn(ExecutionSpace const& exec)
      : exec_(exec), stream_(std::make_shared<spaces::SpaceStream<ExecutionSpace>>(exec)) {}

  [[nodiscard]] std::shared_ptr<Stream const> stream() const override { return stream_; }

  [[nodiscard]] engine::KernelSet for_engine() const override {
    return features::kernels_for(exec_, plesio::Kernels::automatic);
  }

  void make_batch(Structures const& given, BatchArrays const& batch) const override {
    spaces::for_each("plesio::python::clear", exec_, 1, ClearFindings{batch.findings});
    spaces::for_each("plesio::python::check", exec_,
                     max<std::int64_t>(given.system.rows, given.systems),
                     CheckSystems{given, batch});
    if (batch.starts == nullptr) return;
    spaces::for_each("plesio::python::index", exec_,
                     max(given.particles.positions.size, given.systems + 1),
                     IndexSystems{given, batch});
  }

  void write_edges(engine::ListSnapshot const& list, EdgeSources const& sources,
                   features::EdgeColumns const& columns) const override {
    features::write_csr_edges(exec_, list, sources, columns);
  }

  void pad(Padding const& padding) const override {
    spaces::for_each("plesio::python::pad", exec_, padding.max_edges, PadEdge{padding});
  }
  // NOLINTEND(portability-template-virtual-member-function)

 private:
  ExecutionSpace exec_;
  std::shared_ptr<Stream const> stream_;
};

}  // namespace

// None of these is ever destroyed: at exit, a stream or a thread may be gone that it would wait
// for.

Kernels const& host_kernels() {
  start_host();
  static auto const* const kernels = new KernelsOn(Kokkos::Serial());
  return *kernels;
}

Kernels const& cuda_kernels([[maybe_unused]] int device, [[maybe_unused]] void* stream) {
#ifdef KOKKOS_ENABLE_CUDA
  static auto& known = *new std::map<std::pair<int, void*>, Kernels const*>;
  Kernels const*& kernels = known[{device, stream}];
  if (kernels == nullptr)
    kernels = new KernelsOn(start_cuda(device, static_cast<cudaStream_t>(stream)));
  return *kernels;
#else
  throw InvalidInput("the positions are on a GPU, but this package was built without CUDA");
#endif
}

}  // namespace plesio::detail::python
