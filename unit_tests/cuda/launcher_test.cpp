#include "cuda/launcher.hpp"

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
  void attach_to_graph(detail::Owner /*token*/) const override {}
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
  args.grid.stats = stats.data();
  args.grid.starts = starts.data();
  DefaultStream const stream;
  launcher.launch(detail::cuda::kernels::bin, detail::cuda::Grid::cooperative, 1 << 30,
                  {stream, scratch.data()}, {args, scratch.data(), {}});
  EXPECT_EQ(starts.values(), std::vector<int>{0});
}

}  // namespace
}  // namespace plesio::test
