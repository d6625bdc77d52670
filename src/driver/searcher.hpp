#pragma once

#include <Kokkos_Core.hpp>
#include <memory>
#include <vector>

#include "core/plan.hpp"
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

  /// Throws `InvalidInput` if no grid suits a cutoff.
  void plan(Input const& input, Cutoffs const& cutoffs, Algorithm algorithm, int rows) {
    algorithm_ = algorithm;
    largest_cutoff_ = cutoffs.largest();
    plan_searches(plan_, input, cutoffs, algorithm);
    if (input.particles.positions.size == 0 || rows == 0) plan_ = {};
  }

  /// Checks the positions, and for a binned search sorts each set into its cells.
  void bin(Job const& job) {
    if (workspaces_.size() < plan_.sets.size()) workspaces_.resize(plan_.sets.size());
    sets_.clear();
    for (auto const& set : plan_.sets) {
      auto const number = sets_.size();
      Side& side = sets_.emplace_back(set.queries ? job.own : job.other);
      side.first_class = set.first_class;
      side.last_class = set.last_class;
      side.census = job.status->sets + number;
      workspaces_[number].provide_bins(exec_, side);
      if (algorithm_ == Algorithm::binned) workspaces_[number].provide_points(exec_, side);

      Job const binning = between(job, number, number);
      steps_->locate(binning);
      if (algorithm_ != Algorithm::binned) continue;
      steps_->bin(binning);
      steps_->pack(binning);
    }
  }

  /// `job` for the rows of one binned set and the particles of another.
  [[nodiscard]] Job between(Job job, std::size_t own, std::size_t other) const {
    job.own = sets_[own];
    job.other = sets_[other];
    job.grid = plan_.sets[own].grid;
    job.extra.reach_unit = static_cast<float>(largest_cutoff_ / job.grid.unit);
    job.append = plan_.searches.size() > 1;
    job.takes_notes = takes_notes(job);
    job.notes = notes_.data();
    job.note_capacity = static_cast<std::int64_t>(notes_.size() / 2 * 2);
    return job;
  }

  [[nodiscard]] bool has_sets() const { return !plan_.sets.empty(); }

  /// Counts the pairs, and stores them as far as they fit.
  void find_pairs(Job const& job, Clock& clock) {
    if (!has_sets()) {
      find_nothing(job);
      return;
    }
    bool const padded = job.rows.padded();
    if (padded) {
      fill(job, clock);
    } else {
      search(job, Pass::count);
      clock.lap("count");
    }
    steps_->tally(job);
    clock.lap("scan");
    if (!padded) fill(job, clock);
  }

  void fill(Job const& job, Clock& clock) {
    if (plan_.searches.size() > 1) clear_counts(exec_, job.rows);
    search(job, Pass::fill);
    if (takes_notes(job)) steps_->expand_notes(between(job, 0, 0));
    clock.lap("fill");
    if (!job.rows.padded()) return;
    steps_->finish_table(job);
    clock.lap("pad");
  }

  [[nodiscard]] StatusUse status_use(Job const& job) const {
    StatusUse use{job.extra.any, static_cast<int>(plan_.sets.size()), 0};
    for (int n = 0; n < use.sets; ++n) use.query_sets |= plan_.sets[n].queries ? 1U << n : 0;
    return use;
  }

  /// Waits, and throws `InvalidInput` if a kernel has met a bad particle.
  RowTotals status(Job job, StatusUse const& use) {
    Status const status = steps_->status(job);
    wanted_notes_ = takes_notes(job) ? note_words(status.notes) : 0;
    Finding const finding = use.find_fault(status);
    if (finding.fault < 0) return status.totals;
    // The last set has the finest grid, and with that the shortest range.
    if (has_sets()) job.grid = plan_.sets.back().grid;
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
           job.extra.any && !job.rows.padded() && !job.rules.shifts;
  }

  void search(Job const& job, Pass pass) {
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
  double largest_cutoff_ = 0;
  Plan plan_;
  std::vector<Side> sets_;
  std::vector<Workspace<ExecutionSpace>> workspaces_;
  Kokkos::View<int*, typename ExecutionSpace::memory_space> notes_;
  std::int64_t wanted_notes_ = 0;
};

}  // namespace plesio::detail
