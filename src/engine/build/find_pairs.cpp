#include "engine/build/find_pairs.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/message.hpp"

namespace plesio::detail::engine {
namespace {

using search::Pass;
using search::Report;
using search::Sample;
using search::Sampler;

/// The pair tests that take about a tenth of a second.
constexpr double quick_work(bool on_gpu) { return on_gpu ? 1e11 : 2e8; }

constexpr int fewest_groups = 1 << 8;
/// These take one CPU core a fraction of a second.
constexpr int most_groups = 1 << 16;

/// Draws more pairs until they tell whether there are more than `limit` entries, or until that
/// would take long.
Sample draw_enough(Call const& call, Pipeline const& pipeline, int row, double limit, int groups) {
  for (;; groups = std::min(4 * groups, most_groups)) {
    Sample const sample = search::draw(call.stream, pipeline.sampler(groups, row));
    // A figure that goes into an error should have a digit that means something.
    bool const too_many = sample.at_least() > std::max(limit, 0.8 * sample.entries);
    if (too_many || sample.at_most() <= limit || groups == most_groups) return sample;
  }
}

/// Tests random pairs, which takes a time that does not depend on the list's length. Throws
/// `OutOfMemory` if they show that the list cannot fit, and otherwise returns about how many
/// entries it has. Waits. `rows` are as they are before the build, and an entry takes so many
/// `bytes`, in the list and in whatever grows with it.
double estimate_entries(Call const& call, Pipeline const& pipeline, Rows const& rows,
                        double bytes) {
  bool const is_table = pipeline.request().options.layout == Layout::padded;
  // The list and the masks of the last build would give way to this one.
  auto const held = static_cast<double>(rows.capacity * (rows.padded() ? rows.table_rows : 1));
  double const available = call.allocator.free_bytes() + bytes * held +
                           static_cast<double>(call.backend.mask_cache().bytes());
  double const limit = available / bytes;

  // Enough groups that a list at the limit, or one that is slow to count, shows in 32 pairs.
  double const all = static_cast<double>(rows.size) * pipeline.test().j_set.positions.size;
  double const slow = is_table ? 5 * quick_work(call.on_gpu()) : limit;
  auto const groups =
      static_cast<int>(std::clamp<double>(all / std::min(limit, slow), fewest_groups, most_groups));
  Sample const sample = draw_enough(call, pipeline, Sampler::any_row, limit, groups);
  if (is_table && sample.witness != 0) {
    double const widest = limit / rows.size;
    Sample const row = draw_enough(call, pipeline, sample.witness_row(), widest, groups);
    if (row.at_least() > widest) {
      throw OutOfMemory(call.allocator,
                        message("a padded table as wide as row ", sample.witness_row(),
                                ", which has about ", Rough{row.entries}, " neighbors,"),
                        bytes * row.entries * rows.size, available);
    }
  }
  if (sample.at_least() > limit) {
    throw OutOfMemory(call.allocator, message("a list of about ", Rough{sample.entries}, " pairs"),
                      bytes * sample.entries, available);
  }
  return sample.at_most();
}

bool holds_masks(Call const& call, Report const& report) {
  return call.backend.mask_store(nullptr, false).holds_all(report);
}

/// A bound on the work of a search that the host can tell from the cutoff alone.
double foreseen_work(Request const& request, int rows) {
  search::Plan const& plan = request.plan;
  if (plan.grids.empty() || request.seeks_nearest()) return 0;
  double const pairs = static_cast<double>(rows) * request.input.particles.positions.size;
  double const tree_share = request.is_familiar ? 0 : request.division.tree_share;
  double const tested = plan.all_pairs ? pairs : tree_share * pairs;
  geometry::Grid const& widest = plan.grids[plan.widest_grid()].geometry.grid;
  double const work = tested * geometry::most_images(widest);
  if (plan.cells.empty() || request.input.systems.given()) return work;
  return work +
         rows * geometry::stencil_size(plan.tree ? plan.grids.front().geometry.grid : widest);
}

/// With more `GridStats::crowding`, the size classes may not be mixed well enough to share cells,
/// or a tree finds the nearest sooner.
double crowding_limit(Request const& request) {
  constexpr double per_particle = 64;
  double const particles = request.input.particles.positions.size;
  if (request.division.relies_on_mixing) return per_particle * particles;
  int const nearest = request.input.chooses;
  return nearest > 0 ? LongCutoff::fullest_cell(nearest) * particles : HUGE_VAL;
}

/// Takes a build as far as its row lengths. A search that would take long starts only once an
/// estimate has shown that its list may fit in memory.
class Counter {
 public:
  /// The masks become a compact list if `is_compact`, and otherwise the entries of `rows`.
  Counter(Call const& call, Pipeline const& pipeline, Rows const& rows, bool is_compact = false)
      : call_(call), pipeline_(pipeline), rows_(rows), is_compact_(is_compact) {}

  /// Bins, and saves and counts the masks that fit. With `fills` it goes on to the fill,
  /// which is all that a rebuild needs. `read` waits for the report. That is deferred only beyond
  /// the `crowding_limit`.
  template <class Read>
  Report try_with_present_memory(bool fills, Read const& read) {
    double const limit = quick_work(call_.on_gpu());
    if (foreseen_work(pipeline_.request(), rows_.size) > limit) {
      pipeline_.prepare(rows_, HUGE_VAL);
      estimate();
    }
    for (;;) {
      double const crowding = crowding_limit(pipeline_.request());
      double const first_limit = entries_ ? crowding : min(crowding, limit);
      pipeline_.prepare_and_bin(rows_, first_limit);
      pipeline_.count(rows_, Pass::save);
      if (fills) pipeline_.fill(rows_, false);
      Report const report = read();
      if (!report.deferred || first_limit == crowding) return report;
      estimate();
    }
  }

  /// Allocates the masks that `report` asks for, if they are worth their memory. Returns
  /// whether it has.
  bool provide_masks(Report const& report, double headroom) {
    constexpr double tests_per_byte = 8;
    constexpr double little = 1 << 26;
    constexpr double usual_per_row = 1024;
    double const bytes = static_cast<double>(report.mask_quads) * search::quad_bytes;
    double const usual = little + usual_per_row * rows_.size;
    if (bytes > usual || bytes * tests_per_byte > quick_work(call_.on_gpu())) {
      // Where the rules leave few of the candidates, masks would take more memory than the list.
      if (bytes > usual + sizeof(int) * estimate()) return false;
    }
    return try_to_cache_masks(
        call_, static_cast<std::uint64_t>(headroom * static_cast<double>(report.mask_quads)));
  }

 private:
  double estimate() {
    if (entries_) return *entries_;
    Options const& options = pipeline_.request().options;
    int const distance_bytes = options.nearest > 0 ? sizeof(double) : 0;
    int const bytes =
        is_compact_ ? sizeof(std::uint16_t) : search::entry_bytes(options.shifts) + distance_bytes;
    entries_ = estimate_entries(call_, pipeline_, rows_, bytes);
    call_.clock.lap("forecast");
    return *entries_;
  }

  Call const& call_;
  Pipeline const& pipeline_;
  Rows rows_;
  bool is_compact_;
  std::optional<double> entries_;
};

/// The masks only save time, so they give way if the list would not fit beside them.
Rows grow_list(Call const& call, ListMemory& list, ListTotals const& totals) {
  try {
    return provide_entries(call.allocator, list, totals);
  } catch (OutOfMemory const&) {
    if (call.backend.mask_cache().bytes() == 0) throw;
  }
  call.backend.mask_cache().release();
  return provide_entries(call.allocator, list, totals);
}

}  // namespace

bool try_to_cache_masks(Call const& call, std::uint64_t quads) {
  if (quads > UINT32_MAX) return false;
  try {
    call.backend.mask_cache().reserve<search::Block>(call.allocator,
                                                     static_cast<std::int64_t>(quads));
    return true;
  } catch (OutOfMemory const&) {
    return false;
  }
}

Report find_and_wait(Call const& call, Pipeline const& pipeline, ListMemory& list) {
  Rows rows = list.snapshot().rows();
  Counter counter(call, pipeline, rows);
  bool const fills = rows.capacity > 0;
  Report report = counter.try_with_present_memory(fills, [&] { return pipeline.read_report(); });
  if (report.deferred) return report;
  if (holds_masks(call, report)) {
    if (fills && rows.holds(report.found)) return report;
  } else {
    Pass const pass = counter.provide_masks(report, 1) ? Pass::save : Pass::count;
    call.clock.lap("grow");
    pipeline.forget_counts(rows);
    pipeline.count(rows, pass);
    report = pipeline.read_report();
  }
  rows = grow_list(call, list, report.found);
  call.clock.lap("grow");
  pipeline.fill(rows, !holds_masks(call, report));
  return pipeline.read_report();
}

std::optional<Report> find_masks(Call const& call, Pipeline const& pipeline, Rows const& rows,
                                 double headroom) {
  Counter counter(call, pipeline, rows, true);
  Report const report =
      counter.try_with_present_memory(false, [&] { return pipeline.read_report(); });
  if (report.deferred || report.mask_quads > UINT32_MAX) return std::nullopt;
  Report wanted = report;
  wanted.mask_quads = static_cast<std::uint64_t>(
      min<double>((1 + headroom) * static_cast<double>(report.mask_quads), UINT32_MAX));
  if (holds_masks(call, wanted)) return report;
  if (!counter.provide_masks(wanted, 1)) {
    call.backend.mask_cache().reserve<search::Block>(call.allocator,
                                                     static_cast<std::int64_t>(wanted.mask_quads));
  }
  pipeline.forget_counts(rows);
  pipeline.count(rows, Pass::save);
  return pipeline.read_report();
}

bool find_without_waiting(Call const& call, Pipeline const& pipeline, Rows const& rows,
                          bool measure) {
  if (measure) {
    // Later builds cannot ask for more, so the masks get room for a system that grows denser. Bad
    // particles are left to the build itself, which reports them through its list.
    constexpr double headroom = 1.25;
    Counter counter(call, pipeline, rows);
    auto const read = [&] { return call.stream.read(call.report); };
    Report const report = counter.try_with_present_memory(false, read);
    if (report.deferred) return false;
    counter.provide_masks(report, headroom);
  }
  pipeline.prepare_and_bin(rows, HUGE_VAL);
  pipeline.count(rows, Pass::count);
  pipeline.fill(rows, true);
  return true;
}

}  // namespace plesio::detail::engine
