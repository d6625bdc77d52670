// The kernels of the steps that all families share.

#include <Kokkos_Core.hpp>

#include "portable/anchors.hpp"
#include "portable/follow_particles.hpp"
#include "portable/gather.hpp"
#include "portable/measure.hpp"
#include "portable/nearest.hpp"
#include "portable/rows.hpp"
#include "portable/scan.hpp"
#include "portable/select.hpp"
#include "spaces/views.hpp"

namespace plesio::detail::portable {
namespace {

template <class ExecutionSpace>
struct CommonSteps {
  ExecutionSpace const& exec;
  search::Queue const& queue;

  template <class Bounds = Kokkos::LaunchBounds<>, class Kernel>
  void launch(char const* label, std::int64_t size, Kernel const& kernel) const {
    spaces::for_each<Bounds>(label, exec, size, kernel);
  }

  void operator()(search::Preparation const* step) const {
    launch("plesio::prepare", step->items(), *step);
    if (step->geometries != nullptr)
      launch("plesio::plan_systems", step->systems.count, PlanSystem{*step});
  }

  void operator()(search::Admission const* step) const {
    launch("plesio::admit", step->items(), Admit{*step});
  }

  void operator()(search::Gathering const* step) const {
    launch("plesio::gather", step->columns.positions.size, Gather{*step});
    launch("plesio::activate", step->columns.active.rows, Activate{{*step}});
    launch("plesio::chain_ids", step->ids.size, ChainId{step->columns.ids, step->ids, step->gate});
  }

  void operator()(search::Sizing const* step) const {
    launch("plesio::sizes", step->columns.positions.size, CopySizes{*step});
  }

  void operator()(search::Recording const* step) const {
    int const threads = runs_on_host<ExecutionSpace> ? 1 : min(step->rows.size / 8 + 1, 1 << 15);
    launch("plesio::record_outcome", threads, RecordOutcome{*step, threads});
  }

  void operator()(search::RowListing const* step) const {
    Scan<ExecutionSpace, ChosenRows>(queue, step->size, {*step}).run("plesio::list_rows", queue);
  }

  void operator()(search::NearChoice const* step) const {
    step->listed.dispatch([&](auto* plain) {
      using Plain = std::remove_pointer_t<decltype(plain)>;
      constexpr bool is_batched = !runs_on_host<ExecutionSpace> && !std::is_void_v<Plain>;
      int const rows = step->listed.rows.size;
      if constexpr (is_batched) {
        if (!step->listed.rows.padded())
          return for_rows("plesio::mark_near", exec, rows, 2, MarkNear<Plain, 2, 2>{*step});
      }
      constexpr int batch = is_batched ? 4 : 1;
      for_rows("plesio::mark_near", exec, rows, 1, MarkNear<Plain, batch, 1>{*step});
    });
  }

  void operator()(search::NearestChoice const* step) const {
    step->listed.dispatch([&](auto* plain) { mark_nearest(exec, *step, plain); });
  }

  void operator()(search::Anchoring const* step) const {
    ListedRows const& listed = step->listed;
    if (listed.anchors.of[0] == nullptr) return;
    if (step->task == search::Anchoring::undo)
      return launch("plesio::undo_wraps", listed.rows.size, UndoWraps{listed});
    int const queries = listed.anchors.of[0] != listed.anchors.of[1] ? listed.rows.size : 0;
    launch("plesio::anchors", listed.positions[1].size + queries,
           VisitAnchors{listed, step->task == search::Anchoring::drop});
  }

  void operator()(search::Splitting const* step) const {
    // A column-major table suits a thread per row.
    for_rows("plesio::split", exec, step->rows.size, step->rows.padded() ? 1 : 8, SplitRow{*step});
  }

  void operator()(search::Copying const* step) const { copy_marked(exec, Copying{*step}); }
  void operator()(search::Padding const* step) const {
    launch("plesio::pad", step->rows.table_rows, *step);
  }
  void operator()(search::IntCopy const* step) const { launch("plesio::copy", step->count, *step); }
  void operator()(search::Forgetting const* step) const { launch("plesio::forget", 1, *step); }

  void operator()(search::BorderFinding const* step) const {
    launch("plesio::borders", step->list.tile_count / step->tiles(), *step);
  }

  void operator()(search::Following const* step) const {
    int const size = step->saved.frames != nullptr ? step->particles.positions.size : 0;
    if (step->places_frames) {
      launch("plesio::skin::frames", max(step->systems.count, step->copies.table.size()),
             PlaceFrames{{*step}});
      launch<spaces::FewRegisters>("plesio::skin::follow", size, FollowParticles<false>{{*step}});
    } else {
      launch<spaces::FewRegisters>("plesio::skin::follow", size, FollowParticles<true>{{*step}});
    }
    if (!step->checks || step->saved.fingerprints == nullptr) return;
    launch("plesio::skin::members", size, CompareMembers{{*step}});
  }

  void operator()(search::Remembering const* step) const {
    int const size = step->particles.positions.size + search::block_size;
    launch("plesio::skin::remember", max(size, max(step->systems.count, step->copies.table.size())),
           RememberParticles{{*step}});
  }
};

template <class Kernel>
auto reduce(char const* label, Stream const& stream, std::int64_t size, Kernel const& kernel) {
  return spaces::with_space(
      stream, [&](auto const& exec) { return spaces::reduce(label, exec, size, kernel); });
}

}  // namespace
}  // namespace plesio::detail::portable

namespace plesio::detail::search {

void run_portable(Queue const& queue, CommonStep step) {
  spaces::with_space(queue.stream, [&](auto const& exec) {
    std::visit(portable::CommonSteps<std::decay_t<decltype(exec)>>{exec, queue}, step);
  });
}

RadiusRange measure_radii(Stream const& stream, Columns const& columns) {
  return portable::reduce("plesio::measure_radii", stream, columns.positions.size,
                          portable::MeasureRadii{{}, columns.radii});
}

Sample draw(Stream const& stream, Sampler const& sampler) {
  return portable::reduce("plesio::estimate", stream, sampler.groups(),
                          portable::DrawPairs{{}, sampler});
}

bool is_symmetric(Stream const& stream, Rows const& rows, bool has_active) {
  return portable::reduce("plesio::imbalance", stream, rows.size,
                          portable::SumImbalance{rows, has_active}) == 0;
}

std::shared_ptr<UpdateNews> make_news(Stream const& stream) {
  return spaces::with_space(stream, [](auto const& exec) {
    using News = Pinned<std::decay_t<decltype(exec)>, UpdateNews>;
    auto const view = std::make_shared<News>("plesio::skin::news");
    return std::shared_ptr<UpdateNews>(view, view->data());
  });
}

}  // namespace plesio::detail::search
