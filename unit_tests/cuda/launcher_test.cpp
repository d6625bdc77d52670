#include "cuda/launch/launcher.hpp"

#include "cuda/device_array.hpp"
#include "cuda/devices.hpp"

namespace plesio::test {
namespace {

namespace search = detail::search;

struct DefaultStream final : detail::Stream {
  void wait() const override {}
  void copy_to_host(void* /*host*/, void const* /*device*/, std::size_t /*bytes*/) const override {}
  void copy_to_device(void* /*device*/, void const* /*host*/,
                      std::size_t /*bytes*/) const override {}
  [[nodiscard]] void* native() const override { return nullptr; }
  [[nodiscard]] bool is_capturing() const override { return false; }
  [[nodiscard]] bool is_serial() const override { return false; }
};

TEST_F(Gpu, ShrinksACooperativeGridThatIsRefused) {
  cudaDeviceProp claimed = plesio::cuda::current_device();
  claimed.multiProcessorCount *= 64;
  detail::cuda::Launcher launcher(0, claimed);

  // Binning no particles takes all the steps, with their barriers, and leaves every bin empty.
  search::BinArgs args{};
  args.input.depth = search::Depth::order;
  DeviceArray<search::GridStats> const stats(std::vector<search::GridStats>(1));
  DeviceArray<search::KernelScratch> const scratch(std::vector<search::KernelScratch>(1));
  DeviceArray<int> const starts(std::vector<int>(1, 7));
  DeviceArray<search::Report> const report(std::vector<search::Report>(1));
  args.report = report.data();
  args.grid.stats = stats.data();
  args.grid.starts = starts.data();
  DefaultStream const stream;
  launcher.launch(detail::cuda::kernels::bin, detail::cuda::Grid::cooperative, 1 << 30,
                  {stream, scratch.data()}, {args, scratch.data(), {}});
  EXPECT_EQ(starts.values(), std::vector<int>{0});
}

// A build transposes only tables of millions of rows, which would take a sanitizer too long.
TEST_F(Gpu, TransposesATableThatWasFilledByLines) {
  constexpr int size = 1000;
  constexpr int height = 1024;
  constexpr int width = 96;
  std::vector<int> counts(size);
  std::vector<int> lines(std::size_t{height} * width, 7);
  std::vector<int> expected(lines.size(), -1);
  for (int i = 0; i < size; ++i) {
    counts[i] = i * 37 % (width + 1);
    for (int k = 0; k < counts[i]; ++k) {
      lines[i - i % 32 + k % 32 + height * (k - k % 32 + i % 32)] = 100 * i + k;
      expected[i + height * k] = 100 * i + k;
    }
  }
  search::GridStats shuffled{};
  shuffled.scattered = search::GridStats::samples;
  DeviceArray<search::GridStats> const stats(std::vector{shuffled});
  DeviceArray<search::Report> const report(std::vector<search::Report>(1));
  DeviceArray<int> const lengths(counts);
  DeviceArray<int> const table(lines);
  detail::cuda::ExpandParameters parameters{};
  parameters.i_grid.positions.size = 1 << 30;
  parameters.i_grid.stats = stats.data();
  parameters.output.part.ends = lengths.data();
  parameters.output.report = report.data();
  parameters.output.rows = {
      size, lengths.data(), nullptr, table.data(), nullptr, width, height, 1, height, 0, 0};
  DefaultStream const stream;
  detail::cuda::Launcher::of(0).launch(detail::cuda::kernels::transpose_table,
                                       detail::cuda::Grid::resident, height, {stream, nullptr},
                                       parameters);
  EXPECT_EQ(table.values(), expected);
}

}  // namespace
}  // namespace plesio::test
