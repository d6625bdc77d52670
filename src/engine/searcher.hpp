#pragma once

#include <Kokkos_Core.hpp>
#include <memory>
#include <vector>

#include "engine/batch.hpp"
#include "engine/make_steps.hpp"
#include "engine/note_room.hpp"
#include "engine/phase_clock.hpp"
#include "engine/workspace.hpp"
#include "portable/rows.hpp"
#include "search/plan.hpp"

namespace plesio::detail {

/// Carries out the searches of a plan with one family of kernels. Only `status` waits.
template <class ExecutionSpace>
class Searcher {
 public:
  using Clock = PhaseClock<ExecutionSpace>;

  /// Turns `automatic` kernels into what it chose.
  Searcher(ExecutionSpace const& exec, Kernels& kernels)
      : exec_(exec), steps_(make_steps(exec, kernels)) {}

  [[nodiscard]] int all_pairs_limit() const { return steps_->all_pairs_limit(); }

  /// Throws `InvalidInput` if the box does not suit a cutoff.
  void plan(Input const& input, Cutoffs const& cutoffs, Options const& options) {
    algorithm_ = options.algorithm;
    plan_searches(plan_, input, cutoffs, options);
    if (input.particles.positions.size == 0 || input.rows(options) == 0) plan_ = {};
  }

  /// Gives each set its workspace, and in a batch each system its geometry.
  void prepare(Job const& job) {
    if (workspaces_.size() < plan_.sets.size()) workspaces_.resize(plan_.sets.size());
    sets_.clear();
    for (auto const& set : plan_.sets) {
      auto& workspace = workspaces_[sets_.size()];
      Census* const census = job.status->sets + sets_.size();
      Side& side = sets_.emplace_back(set.queries ? job.own : job.other);
      side.first_class = set.first_class;
      side.last_class = set.last_class;
      side.census = census;
      workspace.provide_bins(exec_, side);
      if (algorithm_ == Algorithm::binned) workspace.provide_points(exec_, side);
      if (!job.systems.given()) continue;
      side.bins.system_of = job.systems.system_of;
      plan_systems(exec_, job.systems, set.reach,
                   workspace.provide_geometries(exec_, job.systems.count), job.status);
    }
    takes_notes_ = algorithm_ == Algorithm::binned && has_sets() && notes_.are_worthwhile() &&
                   steps_->takes_notes(between(job, 0, 0));
  }

  /// Checks the positions, and for a binned search sorts each set into its cells.
  void bin(Job const& job) {
    for (std::size_t set = 0; set < sets_.size(); ++set) {
      steps_->bin(between(job, set, set),
                  algorithm_ == Algorithm::binned ? Depth::pack : Depth::locate);
    }
  }

  /// `job` for the rows of one prepared set and the particles of another.
  [[nodiscard]] Job between(Job job, std::size_t own, std::size_t other) const {
    job.own = sets_[own];
    job.other = sets_[other];
    job.take_on(plan_.sets[own].geometry);
    job.geometries = workspaces_[own].geometries();
    job.append = plan_.searches.size() > 1;
    job.takes_notes = takes_notes_;
    notes_.lend(job);
    return job;
  }

  /// `job` for all rows and particles, with the geometry of the largest cutoff.
  [[nodiscard]] Job whole(Job const& job) const {
    auto const set = plan_.widest_set();
    Job all = between(job, set, set);
    all.own = job.own;
    all.other = job.other;
    return all;
  }

  [[nodiscard]] bool has_sets() const { return !plan_.sets.empty(); }

  /// A bound on the pair tests of one search, but for those that `Census::crowding` counts.
  [[nodiscard]] double foreseen_work(Job const& job) const {
    if (!has_sets() || job.systems.given()) return 0;
    Grid const& grid = plan_.sets[plan_.widest_set()].geometry.grid;
    double const size = job.other.positions.size;
    if (algorithm_ == Algorithm::all_pairs) return job.rows.size * size * most_images(grid);
    return max<double>(size, job.rows.size) * min<double>(size, crowded_cell) * stencil_size(grid);
  }

  /// Bins, counts the pairs, and stores them as far as they fit. Unless the host `will_wait`, the
  /// device decides whether the fill has to search.
  void search(Job const& job, Clock& clock, bool will_wait) {
    source_ = will_wait ? Source::notes : Source::either;
    if (!takes_notes_) source_ = Source::search;
    bin(job);
    clock.lap("bin");
    if (!has_sets()) {
      find_nothing(job);
      return;
    }
    bool const counts_first = !job.rows.padded() || takes_notes_;
    if (counts_first) {
      run_pass(job, Pass::count);
      clock.lap("count");
    } else {
      fill(job, clock);
    }
    steps_->tally(job);
    clock.lap("scan");
    if (counts_first) fill(job, clock);
  }

  /// After `status`: whether the rows were left unfilled, because their notes had no room.
  [[nodiscard]] bool lacks_fill() const { return takes_notes_ && source_ == Source::search; }

  void fill(Job const& job, Clock& clock) {
    if (plan_.searches.size() > 1) clear_counts(exec_, job.rows);
    if (source_ != Source::search) steps_->expand_notes(between(job, 0, 0));
    if (source_ != Source::notes) run_pass(job, Pass::fill);
    clock.lap("fill");
    if (!job.rows.padded() || source_ == Source::notes) return;
    steps_->finish_table(between(job, 0, 0));
    clock.lap("pad");
  }

  [[nodiscard]] StatusUse status_use(Job const& job) const {
    StatusUse use{job.has_offenders(), static_cast<int>(plan_.sets.size()), 0};
    for (int n = 0; n < use.sets; ++n) use.query_sets |= plan_.sets[n].queries ? 1U << n : 0;
    return use;
  }

  /// Waits, and throws `InvalidInput` if a kernel has met a bad particle or box.
  Status status(Job job, StatusUse const& use) {
    Status const status = steps_->status(job);
    if (takes_notes_) {
      notes_.observe(status.note_size(), job.rows.size);
      if (!notes_.sufficed()) source_ = Source::search;
    }
    Finding const finding = use.find_fault(status);
    if (finding.fault < 0) return status;
    // The last set has the finest grid, and with that the shortest range.
    for (auto const& set : plan_.sets) job.grid = geometry_of(job, set, finding).grid;
    refuse(exec_, job, finding);
  }

  /// After a build that the host has waited for.
  void keep_room_for_notes(Rows const& rows, std::int64_t pairs) {
    notes_.keep(exec_, rows.size, pairs);
  }

  /// Before a build of fixed capacity, of which the host never hears.
  void guess_room_for_notes(Job const& job) {
    if (takes_notes_) notes_.guess(exec_, job);
  }

 private:
  /// What a fill works from.
  enum class Source : std::uint8_t { search, notes, either };

  /// The geometry in which `finding` was made. Throws if that is the fault.
  [[nodiscard]] Geometry geometry_of(Job const& job, PlannedSet const& set,
                                     Finding const& finding) const {
    bool const box = finding.is(Fault::box);
    if (!job.systems.given() || !(box || finding.is(Fault::position))) return set.geometry;
    int const system =
        box ? finding.offender : read_back(exec_, job.systems.system_of + finding.offender);
    return checked_geometry(exec_, job.systems, system, set.reach);
  }

  void run_pass(Job const& job, Pass pass) {
    for (auto const& [own, other] : plan_.searches) {
      steps_->search(between(job, own, other), algorithm_, pass);
    }
  }

  void find_nothing(Job const& job) const {
    clear_counts(exec_, job.rows);
    tally_rows(exec_, job.rows, &job.status->totals);
    if (job.rows.padded()) pad_table(exec_, job.rows);
  }

  ExecutionSpace exec_;
  std::unique_ptr<Steps> steps_;
  Algorithm algorithm_ = Algorithm::binned;
  Plan plan_;
  std::vector<Side> sets_;
  std::vector<Workspace<ExecutionSpace>> workspaces_;
  NoteRoom<ExecutionSpace> notes_;
  bool takes_notes_ = false;
  Source source_ = Source::search;
};

}  // namespace plesio::detail
