#include <utility>

#include "cuda/kernels.cuh"

namespace plesio::detail {
namespace {

class CudaSteps final : public Steps {
 public:
  explicit CudaSteps(CudaContext context) : launcher_(std::move(context)) {}

  void locate(Job const& job) override {
    cuda::check(cudaSetDevice(launcher_.context().device_index), "selecting the device");
    launcher_.loop(kernels::reset, job.own.bins.capacity, job);
    launcher_.loop(kernels::locate, job.own.positions.size, job);
  }

  void bin(Job const& job) override {
    launcher_.cover(kernels::count_cells, job.own.positions.size, job);
    auto const shape = scan_shape(kernels::scan_cells, job.own.bins.capacity);
    launcher_.launch(kernels::sum_cells, shape, job);
    launcher_.launch(kernels::scan_cells, shape, job);
    launcher_.cover(kernels::scatter, job.own.positions.size, job);
  }

  void pack(Job const& job) override {
    launcher_.cover(kernels::pack, job.own.positions.size, job);
  }

  void search(Job const& job, Algorithm algorithm, Pass pass) override {
    auto const& tuning = launcher_.tuning();
    bool const fill = pass == Pass::fill;
    if (algorithm == Algorithm::all_pairs) {
      launcher_.cover(kernels::all_pairs[fill][job.extra.any],
                      std::int64_t{job.rows.size} * tuning.threads_per_particle, job);
    } else {
      int const variant = kernels::variant_of(job);
      launcher_.loop(job.extra.any ? kernels::search_ruled[fill][variant]
                                   : kernels::search_cells[fill][job.rules.half][variant],
                     std::int64_t{job.own.positions.size} * tuning.warp_size, job);
    }
  }

  [[nodiscard]] bool takes_notes() const override { return true; }

  void expand_notes(Job const& job) override {
    launcher_.loop(kernels::expand_notes, greater<std::int64_t>(job.note_capacity, 1), job);
  }

  void tally(Job const& job) override {
    auto const shape = scan_shape(kernels::scan_rows, job.rows.size);
    launcher_.launch(kernels::sum_rows, shape, job);
    if (!job.rows.padded()) launcher_.launch(kernels::scan_rows, shape, job);
  }

  void finish_table(Job const& job) override {
    launcher_.cover(kernels::transpose_table,
                    job.rows.table_rows * (job.rows.capacity / table_block), job);
  }

  Status status(Job const& job) override {
    constexpr char const* action = "building a neighbor list";
    auto const& context = launcher_.context();
    Status status{};
    cuda::check(
        cudaMemcpyAsync(&status, job.status, sizeof status, cudaMemcpyDeviceToHost, context.stream),
        action);
    cuda::check(cudaStreamSynchronize(context.stream), action);
    return status;
  }

  [[nodiscard]] int all_pairs_limit() const override { return 1024; }

 private:
  cuda::LaunchShape scan_shape(Kernel const& kernel, int size) {
    auto shape = launcher_.persistent(kernel, divide_up(size, kernels::scanned_per_thread));
    shape.grid.x = lesser<int>(shape.grid.x, CudaScratch::max_scan_blocks);
    return shape;
  }

  Launcher launcher_;
};

}  // namespace

std::unique_ptr<Steps> cuda_steps(CudaContext context) {
  cuda::check(cudaSetDevice(context.device_index), "selecting the device");
  return std::make_unique<CudaSteps>(std::move(context));
}

std::vector<KernelReport> report_kernels() {
  using namespace kernels;
  Launcher launcher({0, cuda::current_device(), nullptr, nullptr, nullptr});
  std::vector<KernelReport> reports;
  auto const report = [&](Kernel const& kernel) {
    reports.push_back(
        {kernel.name, cuda::attributes(kernel.function), launcher.maximal(kernel).block_size});
  };
  for (auto const* kernel :
       {&reset, &kernels::locate, &count_cells, &sum_cells, &scan_cells, &scatter, &pack, &sum_rows,
        &scan_rows, &kernels::expand_notes, &transpose_table}) {
    report(*kernel);
  }
  for (int n = 0; n < 4 * variants; ++n)
    report(search_cells[n / variants / 2][n / variants % 2][n % variants]);
  for (int n = 0; n < 2 * variants; ++n) report(search_ruled[n / variants][n % variants]);
  for (int n = 0; n < 4; ++n) report(all_pairs[n / 2][n % 2]);
  return reports;
}

}  // namespace plesio::detail
