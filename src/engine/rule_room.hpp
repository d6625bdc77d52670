#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <vector>

#include <plesio/detail/view_of.hpp>

#include "kokkos/views.hpp"
#include "portable/describe.hpp"
#include "search/plan.hpp"

namespace plesio::detail {

/// Owns what kernels need to apply a build's rules: the tables, and 48 bytes a particle.
template <class ExecutionSpace>
class RuleRoom {
 public:
  [[nodiscard]] Cutoffs const& cutoffs() const { return cutoffs_; }

  /// Works out the cutoffs of `input`. It waits for `exec` only if the tables have changed, or to
  /// measure the radii, which it does unless it may `reuse_radii` from the last time.
  void plan(ExecutionSpace const& exec, Input const& input, bool reuse_radii) {
    try {
      if (cutoffs_.update(input.rules)) {
        upload_tables(exec);
        forget_radii();
      }
    } catch (...) {
      cutoffs_ = {};
      throw;
    }
    if (input.rules.add_radii && (!reuse_radii || cutoffs_.radii().empty())) {
      measure_radii(exec, input);
    }
  }

  void forget_radii() { cutoffs_.set_radii({}); }

  /// A job with the rules and both sides, as yet without cells or rows. Queues the kernels that
  /// describe the particles.
  Job start(ExecutionSpace const& exec, Input const& input, Options const& options,
            Status* status) {
    Job job{};
    job.status = status;
    job.rules = pair_rules(input.box, input.rules.cutoff, options);
    job.extra = extra_rules(input, options, cutoffs_);
    job.extra.type_cutoffs = type_cutoffs_.data();
    job.extra.type_reaches = type_reaches_.data();
    job.work_limit = HUGE_VAL;
    job.systems = input.systems;
    job.anchors = input.particles.positions;
    if (job.has_offenders()) {
      Kokkos::parallel_for("plesio::clear_offenders", range(exec, 2 * fault_kinds),
                           ClearOffenders{status});
    }
    job.other = side_of(exec, job, input.rules, input.particles, 0);
    job.own =
        input.queries != nullptr ? side_of(exec, job, input.rules, *input.queries, 1) : job.other;
    return job;
  }

 private:
  template <class T>
  using Array = Kokkos::View<T*, typename ExecutionSpace::memory_space>;

  void upload_tables(ExecutionSpace const& exec) {
    if (cutoffs_.types() == 0) return;
    upload(exec, type_cutoffs_, "plesio::type_cutoffs", cutoffs_.type_cutoffs());
    upload(exec, type_reaches_, "plesio::type_reaches", cutoffs_.type_reaches());
    upload(exec, type_classes_, "plesio::type_classes", cutoffs_.type_classes());
  }

  template <class T>
  static void upload(ExecutionSpace const& exec, Array<T>& view, char const* label,
                     std::vector<T> const& values) {
    if (view.extent(0) != values.size()) reallocate(exec, view, label, values.size());
    copy_from_host(exec, view, values);
  }

  void measure_radii(ExecutionSpace const& exec, Input const& input) {
    std::vector<double> radii;
    for (double bound = HUGE_VAL; bound > 0 && radii.size() < max_classes;) {
      double largest = largest_radius(exec, input.particles.radii, bound);
      if (input.queries != nullptr) {
        largest = std::max(largest, largest_radius(exec, input.queries->radii, bound));
      }
      if (largest < 0) break;
      radii.push_back(largest);
      double const half_skin = input.rules.cutoff / 2;
      bound = class_span * (largest + half_skin) - half_skin;
    }
    if (radii.empty()) radii.push_back(0);
    cutoffs_.set_radii(radii);
  }

  /// Side 0 is the particles, and side 1 the queries.
  Side side_of(ExecutionSpace const& exec, Job const& job, Rules const& rules,
               Columns const& columns, int number) {
    Side side{};
    side.positions = columns.positions;
    if (!job.extra.any) return side;
    side.facts = reserve(exec, facts_[number], "plesio::facts", columns.positions.size);
    side.keys = reserve(exec, keys_[number], "plesio::keys", columns.positions.size);
    side.radii = columns.radii;
    side.special_counts = columns.special_counts;
    side.special_partners = columns.special_partners;

    Describe kernel{};
    kernel.columns = columns;
    kernel.extra = job.extra;
    kernel.facts = side.facts;
    kernel.keys = side.keys;
    kernel.offenders = job.status->offenders + std::ptrdiff_t{number} * fault_kinds;
    for (auto const& [a, b] : rules.excluded_groups) {
      for (unsigned group = 0; group < 32; ++group) {
        kernel.shunned[group] |=
            ((a >> group & 1U) != 0 ? b : 0) | ((b >> group & 1U) != 0 ? a : 0);
      }
    }
    kernel.type_classes = type_classes_.data();
    std::copy(cutoffs_.radii().begin(), cutoffs_.radii().end(), kernel.radii);
    kernel.classes = cutoffs_.classes();
    kernel.largest_cutoff = cutoffs_.largest() > 0 ? cutoffs_.largest() : 1;
    describe(exec, kernel);
    return side;
  }

  Cutoffs cutoffs_;
  Array<double> type_cutoffs_;
  Array<float> type_reaches_;
  Array<int> type_classes_;
  Array<Facts> facts_[2];
  Array<Keys> keys_[2];
};

}  // namespace plesio::detail
