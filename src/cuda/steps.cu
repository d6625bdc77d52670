#include <utility>

#include "cuda/kernels.cuh"

namespace plesio::detail {
namespace {

class CudaSteps final : public Steps {
 public:
  explicit CudaSteps(CudaContext context) : launcher_(std::move(context)) {}

  void locate(Job const& job) override {
    cuda::check(cudaSetDevice(launcher_.context().device_index), "selecting the device");
    launcher_.loop(kernels::reset, job.bins.capacity, job);
    launcher_.loop(kernels::locate, job.positions.size, job);
  }

  void bin(Job const& job) override {
    launcher_.cover(kernels::count_cells, job.positions.size, job);
    auto const shape = scan_shape(kernels::scan_cells, job.bins.capacity);
    launcher_.launch(kernels::sum_cells, shape, job);
    launcher_.launch(kernels::scan_cells, shape, job);
    launcher_.cover(kernels::scatter, job.positions.size, job);
  }

  void pack(Job const& job) override { launcher_.cover(kernels::pack, job.positions.size, job); }

  void search(Job const& job, Algorithm algorithm, Pass pass) override {
    std::int64_t const size = job.positions.size;
    auto const& tuning = launcher_.tuning();
    bool const fill = pass == Pass::fill;
    if (algorithm == Algorithm::all_pairs) {
      launcher_.cover(fill ? kernels::fill_all_pairs : kernels::count_all_pairs,
                      size * tuning.threads_per_particle, job);
    } else {
      launcher_.loop(kernels::search_cells[fill][job.rules.half][job.rules.shifts],
                     size * tuning.warp_size, job);
    }
  }

  void tally(Job const& job) override {
    auto const shape = scan_shape(kernels::scan_rows, job.positions.size);
    launcher_.launch(kernels::sum_rows, shape, job);
    if (!job.rows.padded()) launcher_.launch(kernels::scan_rows, shape, job);
  }

  void finish_table(Job const& job) override {
    launcher_.cover(kernels::transpose_table,
                    job.rows.table_rows * (job.rows.capacity / table_block), job);
  }

  Status status() override {
    constexpr char const* action = "building a neighbor list";
    auto const& context = launcher_.context();
    Status status{};
    cuda::check(cudaMemcpyAsync(&status, &context.scratch->status, sizeof status,
                                cudaMemcpyDeviceToHost, context.stream),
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
        &scan_rows, &transpose_table, &count_all_pairs, &fill_all_pairs}) {
    report(*kernel);
  }
  for (int n = 0; n < 8; ++n) report(search_cells[n / 4][n / 2 % 2][n % 2]);
  return reports;
}

}  // namespace plesio::detail
