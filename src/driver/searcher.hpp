#pragma once

#include <Kokkos_Core.hpp>
#include <memory>
#include <vector>

#include "core/plan.hpp"
#include "driver/batch.hpp"
#include "driver/make_steps.hpp"
#include "driver/phase_clock.hpp"
#include "driver/workspace.hpp"
#include "portable/rows.hpp"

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
  }

  /// Checks the positions, and for a binned search sorts each set into its cells.
  void bin(Job const& job) {
    for (std::size_t set = 0; set < sets_.size(); ++set) {
      Job const binning = between(job, set, set);
      steps_->locate(binning);
      if (algorithm_ != Algorithm::binned) continue;
      steps_->bin(binning);
      steps_->pack(binning);
    }
  }

  /// `job` for the rows of one prepared set and the particles of another.
  [[nodiscard]] Job between(Job job, std::size_t own, std::size_t other) const {
    job.own = sets_[own];
    job.other = sets_[other];
    job.take_on(plan_.sets[own].geometry);
    job.geometries = workspaces_[own].geometries();
    job.append = plan_.searches.size() > 1;
    job.takes_notes = takes_notes(job);
    job.notes = notes_.data();
    job.note_capacity = static_cast<std::int64_t>(notes_.size() / 2 * 2);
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
    return greater<double>(size, job.rows.size) * lesser<double>(size, crowded_cell) *
           stencil_size(grid);
  }

  /// Bins, counts the pairs, and stores them as far as they fit.
  void search(Job const& job, Clock& clock) {
    bin(job);
    clock.lap("bin");
    if (!has_sets()) {
      find_nothing(job);
      return;
    }
    bool const padded = job.rows.padded();
    if (padded) {
      fill(job, clock);
    } else {
      run_pass(job, Pass::count);
      clock.lap("count");
    }
    steps_->tally(job);
    clock.lap("scan");
    if (!padded) fill(job, clock);
  }

  void fill(Job const& job, Clock& clock) {
    if (plan_.searches.size() > 1) clear_counts(exec_, job.rows);
    run_pass(job, Pass::fill);
    if (takes_notes(job)) steps_->expand_notes(between(job, 0, 0));
    clock.lap("fill");
    if (!job.rows.padded()) return;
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
    wanted_notes_ = takes_notes(job) ? note_words(status.notes) : 0;
    Finding const finding = use.find_fault(status);
    if (finding.fault < 0) return status;
    // The last set has the finest grid, and with that the shortest range.
    for (auto const& set : plan_.sets) job.grid = geometry_of(job, set, finding).grid;
    refuse(exec_, job, finding);
  }

  /// Makes room for as many notes as the last `status` saw, unless they would take much memory, and
  /// more than the list's `pairs`.
  void keep_room_for_notes(std::int64_t pairs) {
    constexpr std::int64_t little = 1 << 20;
    if (wanted_notes_ <= greater(pairs, little))
      reserve(exec_, notes_, "plesio::notes", wanted_notes_);
  }

  /// Makes room for the notes of a list of fixed capacity, of which the host never hears.
  void guess_room_for_notes(Job const& job) {
    if (takes_notes(job)) reserve(exec_, notes_, "plesio::notes", job.rows.capacity / 2);
  }

 private:
  [[nodiscard]] bool takes_notes(Job const& job) const {
    return steps_->takes_notes() && algorithm_ == Algorithm::binned && has_sets() &&
           job.extra.any && !job.rows.padded() && !job.rules.shifts && !job.systems.given();
  }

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
  Kokkos::View<int*, typename ExecutionSpace::memory_space> notes_;
  std::int64_t wanted_notes_ = 0;
};

}  // namespace plesio::detail
