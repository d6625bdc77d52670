// The engine on a caller's own allocator, which runs short of memory.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <memory>
#include <new>
#include <string>
#include <thread>

#include <plesio/io/positions_view.hpp>
#include <plesio/plesio.hpp>

#include "engine/engine.hpp"
#include "features/list_views.hpp"
#include "harness/each_kernels.hpp"
#include "harness/errors.hpp"
#include "harness/systems.hpp"
#include "spaces/stream.hpp"
#include "support/brute_force.hpp"
#include "support/reference.hpp"

namespace plesio::test {
namespace {

enum class Shortage : std::uint8_t { no_masks, list_or_masks };

class ShortAllocator final : public detail::Allocator {
 public:
  explicit ShortAllocator(Shortage shortage) : shortage_(shortage) {}

  [[nodiscard]] detail::Owner allocate(char const* label, std::size_t bytes) const override {
    bool const is_masks = std::string(label) == "plesio::hit_masks";
    asked_for_masks_ |= is_masks;
    if (is_masks && shortage_ == Shortage::no_masks) throw std::bad_alloc();
    detail::Owner memory = source_.allocate(label, bytes);
    if (is_masks) masks_ = memory;
    return memory;
  }

  [[nodiscard]] double free_bytes() const override { return masks_.expired() ? HUGE_VAL : 0; }
  [[nodiscard]] char const* name() const override { return "a small memory"; }
  [[nodiscard]] bool asked_for_masks() const { return asked_for_masks_; }

 private:
  Shortage shortage_;
  detail::spaces::SpaceAllocator<Space> source_{Space()};
  mutable std::weak_ptr<void> masks_;
  mutable bool asked_for_masks_ = false;
};

void expect_whole_list(Options options, Shortage shortage) {
  options.sorted = true;
  // Only a large list is compared with the free memory before it is allocated. Shifts make it one.
  options.shifts = shortage == Shortage::list_or_masks;
  auto const snapshot = gas(Box::periodic(10, 10, 10), 3100);
  constexpr double cutoff = 4;
  auto const x = io::positions_view(Space(), snapshot);
  auto const allocator = std::make_shared<ShortAllocator>(shortage);
  detail::Context const context{detail::spaces::context_of(Space()).stream, allocator};
  detail::engine::Engine engine(*context.stream, options);
  Space const exec;
  NeighborList<> list;
  NeighborList<> unfiltered;
  detail::features::ListViews<Space> views(exec, detail::Access::storage(list));
  detail::features::ListViews<Space> unused(exec, detail::Access::storage(unfiltered));
  engine.build(context, views, unused,
               {nullptr, detail::erase_particles<Space::memory_space>(x), snapshot.box, {}, cutoff},
               engine.options());
  EXPECT_TRUE(allocator->asked_for_masks());
  EXPECT_EQ(engine.statistics(context).fill, Fill::search);
  EXPECT_TRUE(support::rows_of(host_copy(exec, list)) ==
              support::brute_force(snapshot, cutoff, options));
}

class Engine : public EachKernels {};
PLESIO_ON_EACH_KERNELS(Engine);

TEST_P(Engine, BuildsAListWhoseMasksHaveNoMemory) {
  expect_whole_list(options(), Shortage::no_masks);
}

TEST_P(Engine, GivesUpItsMasksForTheList) { expect_whole_list(options(), Shortage::list_or_masks); }

TEST(EngineInUse, RefusesASecondThread) {
  auto const context = detail::spaces::context_of(Space());
  detail::engine::Engine engine(*context.stream, {});
  auto const use = [&] { return engine.statistics(context); };
  {
    auto const call = engine.begin_call(context, true);
    std::thread([&] { EXPECT_TRUE(refuses(use, "another thread is using")); }).join();
  }
  std::thread([&] { EXPECT_NO_THROW(use()); }).join();
}

}  // namespace
}  // namespace plesio::test
