#include "c/handles.hpp"

#include <Kokkos_Core.hpp>
#include <cstdlib>
#include <map>
#include <mutex>

#include <plesio/batch.hpp>

#include "engine/update/updating_list.hpp"
#include "features/kernel_set.hpp"
#include "features/list_views.hpp"
#include "features/write_edges.hpp"
#include "spaces/region.hpp"

namespace plesio::detail::c {
namespace {

/// The instance of an execution space on `stream`.
template <class ExecutionSpace>
ExecutionSpace instance_on(void* stream) {
  if (stream != nullptr)
    throw InvalidInput(message("the stream must be null on ", ExecutionSpace::name()));
  return {};
}

#ifdef KOKKOS_ENABLE_CUDA
template <>
Kokkos::Cuda instance_on(void* stream) {
  return Kokkos::Cuda(static_cast<cudaStream_t>(stream));
}
#endif

// NOLINTBEGIN(portability-template-virtual-member-function): each is valid for every space.
template <class ExecutionSpace>
class BuilderOn final : public plesio_builder {
  struct List final : plesio_list {
    [[nodiscard]] engine::ListSnapshot snapshot() const override {
      return features::snapshot_of(Access::storage(list));
    }

    ListOf<ExecutionSpace> list;
    /// Only while the last call to fill the list was an update.
    std::optional<engine::UpdatingList> updating;
  };

  struct Systems final : plesio_batch {
    Batch<typename ExecutionSpace::memory_space> batch;
  };

 public:
  explicit BuilderOn(Options const& options)
      : engine_(std::make_shared<engine::Engine>(
            features::kernels_for(ExecutionSpace(), options.kernels), options)) {}

  [[nodiscard]] std::unique_ptr<plesio_list> make_list() const override {
    return std::make_unique<List>();
  }

  [[nodiscard]] std::unique_ptr<plesio_batch> make_batch(std::vector<int> const& sizes,
                                                         std::vector<Box> const& boxes,
                                                         void* stream) override {
    auto made = std::make_unique<Systems>();
    made->batch = {exec_on(stream), sizes, boxes};
    return made;
  }

  [[nodiscard]] detail::Systems systems_of(plesio_batch const& batch) const override {
    return Boxes<ExecutionSpace>(own<Systems const>("batch", batch).batch).systems;
  }

  void build(plesio_list& list, search::Input const& input, void* stream) override {
    spaces::Region const region("plesio::build");
    auto written = views(own<List>("list", list).list, stream);
    auto source = views(unfiltered_, stream);
    own<List>("list", list).updating.reset();
    engine_->build(context_on(stream), written, source, input, engine_->options());
  }

  bool update(plesio_list& list, search::Input const& input, double skin, Step step,
              void* stream) override {
    spaces::Region const region("plesio::update");
    auto& updating = own<List>("list", list).updating;
    if (!updating || &updating->engine() != engine_.get())
      updating.emplace(context_on(stream), engine_, engine::UpdatingList::Result::entries);
    updating->use(context_on(stream));
    auto written = views(own<List>("list", list).list, stream);
    return updating->run(written, input, skin, step);
  }

  [[nodiscard]] bool finish(plesio_list& list, void* stream) override {
    auto written = views(own<List>("list", list).list, stream);
    return engine_->finish(context_on(stream), written);
  }

  void write_edges(plesio_list const& list, EdgeSources const& sources,
                   features::EdgeColumns const& columns, void* stream) override {
    auto const& listed = own<List const>("list", list).list;
    features::write_edges(exec_on(stream), listed, sources, columns, listed.pairs());
    if (runs_on_host<ExecutionSpace>) wait_for(exec_on(stream));
  }
  // NOLINTEND(portability-template-virtual-member-function)

 private:
  template <class Own, class Given>
  static Own& own(char const* name, Given& handle) {
    auto* const found = dynamic_cast<Own*>(&handle);
    if (found == nullptr)
      throw InvalidInput(message("the ", name, " is not in the memory of this builder"));
    return *found;
  }

  Context const& context_on(void* stream) {
    auto const known = contexts_.find(stream);
    if (known != contexts_.end()) return known->second;
    return contexts_.emplace(stream, spaces::context_of(instance_on<ExecutionSpace>(stream)))
        .first->second;
  }

  ExecutionSpace const& exec_on(void* stream) {
    return spaces::exec_of<ExecutionSpace>(*context_on(stream).stream);
  }

  features::WrittenViews<ExecutionSpace> views(ListOf<ExecutionSpace>& list, void* stream) {
    return {exec_on(stream), Access::storage(list)};
  }

  /// An instance takes long to make, so each stream keeps its own.
  std::map<void*, Context> contexts_;
  std::shared_ptr<engine::Engine> engine_;
  ListOf<ExecutionSpace> unfiltered_;
};

void start_kokkos() {
  if (Kokkos::is_initialized()) return;
#ifdef KOKKOS_ENABLE_CUDA
  // Kokkos would end the program.
  int devices = 0;
  if (cudaError_t const result = cudaGetDeviceCount(&devices); result != cudaSuccess) {
    throw Error(message("this build of Plesio needs a GPU: ", cudaGetErrorString(result)));
  }
#endif
#if KOKKOS_VERSION >= 30700
  if (Kokkos::is_finalized()) return;
#endif
  Kokkos::initialize(quiet_settings());
  std::atexit([] {
    if (Kokkos::is_initialized()) Kokkos::finalize();
  });
}

}  // namespace

std::unique_ptr<plesio_builder> make_builder(bool on_device, Options const& options) {
  using Device = Kokkos::DefaultExecutionSpace;
  if (on_device && runs_on_host<Device>)
    throw InvalidInput("this build of Plesio has no device: ask for PLESIO_HOST");
  static std::mutex mutex;
  static bool has_started = false;
  std::scoped_lock const lock(mutex);
  if (!has_started) start_kokkos();
  has_started = true;
  if (!is_kokkos_running()) throw Error("Kokkos has been finalized");
  if (on_device) return std::make_unique<BuilderOn<Device>>(options);
  return std::make_unique<BuilderOn<Kokkos::DefaultHostExecutionSpace>>(options);
}

bool is_kokkos_running() { return Kokkos::is_initialized(); }

}  // namespace plesio::detail::c
