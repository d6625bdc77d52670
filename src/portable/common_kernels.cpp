#include <Kokkos_Core.hpp>

#include "portable/anchors.hpp"
#include "portable/build_tree.hpp"
#include "portable/follow_particles.hpp"
#include "portable/gather.hpp"
#include "portable/kernels.hpp"
#include "portable/measure.hpp"
#include "portable/nearest.hpp"
#include "portable/outcome.hpp"
#include "portable/prepare.hpp"
#include "portable/prune.hpp"
#include "portable/rows.hpp"
#include "portable/search_tree.hpp"
#include "portable/select.hpp"
#include "portable/split.hpp"
#include "spaces/pinned.hpp"
#include "spaces/spaces.hpp"

namespace plesio::detail::portable {
namespace {

using search::Queue;
using spaces::for_each;

template <class ExecutionSpace>
class PortableCommonKernels final : public search::CommonKernels {
 public:
  void prepare(Queue const& queue, search::Preparation const& args) const override {
    for_each("plesio::prepare", exec(queue), args.items(), args);
    if (args.geometries == nullptr || !args.systems.given()) return;
    for_each("plesio::plan_systems", exec(queue), args.systems.count,
             PlanSystem{args.systems, args.search, args.origin_samples, args.geometries});
  }

  void check_boxes(Queue const& queue, geometry::Geometry const* geometries, int systems,
                   search::Report* report) const override {
    for_each("plesio::check_boxes", exec(queue), systems, CheckBox{geometries, report});
  }

  void gather(Queue const& queue, search::Gathering const& args) const override {
    portable::gather(exec(queue), args);
  }

  void copy_sizes(Queue const& queue, search::Sizing const& args) const override {
    for_each("plesio::sizes", exec(queue), args.columns.positions.size, CopySizes{args});
  }

  [[nodiscard]] search::RadiusRange measure_radii(Stream const& stream,
                                                  Columns const& columns) const override {
    return spaces::reduce("plesio::measure_radii", exec(stream), columns.positions.size,
                          MeasureRadii{columns.radii});
  }

  void clear_census(Queue const& queue, rules::Census* census) const override {
    for_each("plesio::clear_census", exec(queue), rules::max_size_classes, ClearCensus{census});
  }

  void take_census(Queue const& queue, Columns const& columns, search::Classifier const& classifier,
                   rules::Census* census) const override {
    int const workers = columns.positions.size / (runs_on_host<ExecutionSpace> ? 4096 : 64) + 1;
    for_each("plesio::census", exec(queue), workers,
             TakeCensus{columns, classifier, census, workers});
  }

  [[nodiscard]] search::Sample draw(Stream const& stream,
                                    search::Sampler const& sampler) const override {
    return spaces::reduce("plesio::estimate", exec(stream), sampler.groups(), DrawPairs{sampler});
  }

  [[nodiscard]] Vector read_position(Stream const& stream, Positions const& positions,
                                     int i) const override {
    Vector x{};
    for (int k = 0; k < 3; ++k) {
      x[k] =
          spaces::reduce("plesio::read_position", exec(stream), 1, ReadCoordinate{positions, i, k});
    }
    return x;
  }

  void build_tree(Queue const& queue, search::TreeBuild const& args, bool may_wait) const override {
    search::build_tree(TreeSteps<ExecutionSpace>{queue, args.scratch.digit_counts}, queue.stream,
                       args, may_wait);
  }

  void search_tree(Queue const& queue, search::TreeSearch const& args) const override {
    portable::search_tree(exec(queue), args);
  }

  void copy_lesser(Queue const& queue, int const* first, int const* second, int* target,
                   int count) const override {
    for_each("plesio::copy_lesser", exec(queue), count, CopyLesser{first, second, target});
  }

  void copy_ints(Queue const& queue, int const* source, int* target, int count) const override {
    for_each("plesio::copy", exec(queue), count, CopyInt{source, target});
  }

  void pad_table(Queue const& queue, Rows const& rows) const override {
    for_each("plesio::pad", exec(queue), rows.table_rows, PadRow{rows});
  }

  void record_outcome(Queue const& queue, search::Recording const& args) const override {
    int const threads = runs_on_host<ExecutionSpace> ? 1 : min(args.rows.size / 8 + 1, 1 << 15);
    for_each("plesio::record_outcome", exec(queue), threads, RecordOutcome{args, threads});
  }

  void clear_outcome(Queue const& queue, Outcome* outcome, int* overflow) const override {
    for_each("plesio::clear_outcome", exec(queue), 1, ClearOutcome{outcome, overflow});
  }

  void split_rows(Queue const& queue, Rows const& rows, int owned,
                  int* inner_counts) const override {
    // A column-major table suits a thread per row.
    spaces::for_rows("plesio::split", exec(queue), rows.size, rows.padded() ? 1 : 8,
                     SplitRow{rows, owned, inner_counts});
  }

  void list_rows(Queue const& queue, search::RowListing const& args) const override {
    Scan<ExecutionSpace, ChosenRows>(queue, args.size, {args}).run("plesio::list_rows", queue);
  }

  void drop_anchors(Queue const& queue, ListedRows const& rows) const override {
    VisitAnchors<true> const kernel{rows};
    for_each("plesio::drop_anchors", exec(queue), kernel.size(), kernel);
  }

  void look_for_wraps(Queue const& queue, ListedRows const& rows) const override {
    VisitAnchors<false> const kernel{rows};
    for_each("plesio::look_for_wraps", exec(queue), kernel.size(), kernel);
  }

  void undo_wraps(Queue const& queue, ListedRows const& rows) const override {
    for_each("plesio::undo_wraps", exec(queue), rows.rows.size, UndoWraps{rows});
  }

  [[nodiscard]] bool is_symmetric(Stream const& stream, Rows const& rows,
                                  bool has_active) const override {
    return spaces::reduce("plesio::imbalance", exec(stream), rows.size,
                          SumImbalance{rows, has_active}) == 0;
  }

  void mark_near(Queue const& queue, ListedRows const& rows, KeepMask const& kept) const override {
    rows.dispatch([&](auto* plain) { portable::mark_near(exec(queue), rows, kept, plain); });
  }

  void mark_nearest(Queue const& queue, search::NearestChoice const& args) const override {
    args.listed.dispatch([&](auto* plain) { portable::mark_nearest(exec(queue), args, plain); });
  }

  void copy_marked(Queue const& queue, search::Copying const& args) const override {
    portable::copy_marked(exec(queue), Copying{args});
  }

  void place_frames(Queue const& queue, search::Following const& args) const override {
    for_each("plesio::skin::frames", exec(queue), max(args.systems.count, args.copies.table.size()),
             PlaceFrames{{args}});
  }

  void follow(Queue const& queue, search::Following const& args) const override {
    int const size = args.particles.positions.size;
    for_each<spaces::FewRegisters>("plesio::skin::follow", exec(queue), size,
                                   FollowParticles{{args}});
    if (!args.checks || args.saved.fingerprints == nullptr) return;
    for_each("plesio::skin::members", exec(queue), size, CompareMembers{{args}});
  }

  void remember(Queue const& queue, search::Remembering const& args) const override {
    int const padding = args.copies.order != nullptr ? search::block_size : 0;
    for_each("plesio::skin::remember", exec(queue), args.particles.positions.size + padding,
             RememberParticles{{args}});
  }

  [[nodiscard]] std::shared_ptr<search::UpdateNews> make_news() const override {
    auto const view =
        std::make_shared<spaces::Pinned<ExecutionSpace, search::UpdateNews>>("plesio::skin::news");
    return {view, view->data()};
  }

 private:
  static ExecutionSpace const& exec(Stream const& stream) {
    return spaces::exec_of<ExecutionSpace>(stream);
  }
  static ExecutionSpace const& exec(Queue const& queue) { return exec(queue.stream); }
};

}  // namespace

template <class ExecutionSpace>
std::unique_ptr<search::CommonKernels> make_common_kernels() {
  return std::make_unique<PortableCommonKernels<ExecutionSpace>>();
}

#define PLESIO_INSTANTIATE(Space) \
  template std::unique_ptr<search::CommonKernels> make_common_kernels<Space>();
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)
#undef PLESIO_INSTANTIATE

}  // namespace plesio::detail::portable
