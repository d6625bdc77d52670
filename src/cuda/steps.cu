#include <utility>

#include "cuda/kernels.cuh"
#include "cuda/scan.cuh"
#include "search/stencil.hpp"

namespace plesio::detail {
namespace {

class CudaSteps final : public Steps {
 public:
  explicit CudaSteps(CudaContext context) : launcher_(std::move(context)) {}

  void bin(Job const& job, Depth depth) override {
    cuda::check(cudaSetDevice(launcher_.context().device_index), "selecting the device");
    bool const plain = depth == Depth::pack && !job.extra.any && kernels::variant_of(job) == 0;
    launcher_.cooperate(plain ? kernels::bin_plain : kernels::bin[static_cast<int>(depth)],
                        job.own.positions.size, job);
  }

  void search(Job const& job, Algorithm algorithm, Pass pass) override {
    auto const& tuning = launcher_.tuning();
    bool const fill = pass == Pass::fill;
    if (algorithm == Algorithm::all_pairs) {
      launcher_.cover(kernels::all_pairs[fill][job.extra.any],
                      std::int64_t{job.rows.size} * tuning.threads_per_particle, job);
      return;
    }
    int const variant = kernels::variant_of(job);
    Kernel const& plain = job.takes_notes && !fill
                              ? kernels::count_words[job.rules.half]
                              : kernels::search_cells[fill][job.rules.half][variant];
    Kernel const& kernel = job.extra.any ? kernels::search_ruled[fill][variant] : plain;
    launcher_.loop(kernel, std::int64_t{job.own.positions.size} * tuning.warp_size, job);
  }

  [[nodiscard]] bool takes_notes(Job const& job) const override {
    if (kernels::variant_of(job) != 0) return false;
    if (job.extra.any) return !job.rows.padded();
    if (job.rows.padded() && misses_cache(job)) return false;
    return has_usual_stencil(job.grid) && compiled::has_tensor_filter(launcher_.architecture());
  }

  void expand_notes(Job const& job) override {
    if (job.extra.any) {
      launcher_.loop(kernels::expand_notes, max<std::int64_t>(job.note_capacity, 1), job);
    } else if (job.rows.padded()) {
      launcher_.cover(kernels::expand_table, job.rows.table_rows, job);
    } else {
      launcher_.cover(kernels::expand_rows, job.own.positions.size, job);
    }
  }

  void tally(Job const& job) override {
    launcher_.cooperate(kernels::tally, divide_up(job.rows.size, scanned_per_thread), job);
  }

  void finish_table(Job const& job) override {
    auto const threads = job.rows.table_rows * (job.rows.capacity / table_block);
    launcher_.loop(kernels::transpose_table, max<std::int64_t>(threads, 1), job);
  }

  Status status(Job const& job) override {
    constexpr char const* action = "building a neighbor list";
    auto const& context = launcher_.context();
    cuda::check(cudaMemcpyAsync(context.status, job.status, sizeof(Status), cudaMemcpyDeviceToHost,
                                context.stream),
                action);
    cuda::check(cudaStreamSynchronize(context.stream), action);
    was_shuffled_ = context.status->sets[0].shuffled;
    return *context.status;
  }

  [[nodiscard]] int all_pairs_limit() const override { return 1024; }

 private:
  /// A table's rows look up their indices all over a shuffled system. That is slower than searching
  /// again, unless the indices take little of the cache.
  [[nodiscard]] bool misses_cache(Job const& job) const {
    auto const bytes = job.own.positions.size * sizeof(int);
    return was_shuffled_ && bytes > launcher_.context().device.l2CacheSize / 4U;
  }

  Launcher launcher_;
  bool was_shuffled_ = false;
};

}  // namespace

std::unique_ptr<Steps> cuda_steps(CudaContext context) {
  cuda::check(cudaSetDevice(context.device_index), "selecting the device");
  return std::make_unique<CudaSteps>(std::move(context));
}

std::vector<KernelReport> report_kernels() {
  using namespace kernels;
  Launcher launcher({0, cuda::current_device(), nullptr, nullptr, nullptr, nullptr});
  std::vector<KernelReport> reports;
  auto const report = [&](Kernel const& kernel) {
    reports.push_back(
        {kernel.name, cuda::attributes(kernel.function), launcher.maximal(kernel).block_size});
  };
  for (auto const& kernel : kernels::bin) report(kernel);
  for (auto const& kernel : count_words) report(kernel);
  for (auto const* kernel : {&bin_plain, &kernels::tally, &expand_rows, &expand_table,
                             &kernels::expand_notes, &transpose_table}) {
    report(*kernel);
  }
  for (int n = 0; n < 4 * variants; ++n)
    report(search_cells[n / variants / 2][n / variants % 2][n % variants]);
  for (int n = 0; n < 2 * variants; ++n) report(search_ruled[n / variants][n % variants]);
  for (int n = 0; n < 4; ++n) report(all_pairs[n / 2][n % 2]);
  return reports;
}

}  // namespace plesio::detail
