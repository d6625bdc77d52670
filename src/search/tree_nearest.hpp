#pragma once

// Finds the nearest of each row in a tree. It collects all that lie within a trial distance, which
// comes from the row before, and tries a longer one if they are too few. If they are too many, it
// drops the farthest and shortens the distance. If that happens often, it starts again and takes
// the nearest leaves first, which is slower for each leaf but needs no good trial.

#include <cfloat>

#include "geometry/lattice.hpp"
#include "search/candidates.hpp"
#include "search/tree_walk.hpp"

namespace plesio::detail::search {

/// `Found` is like `Candidates`. Where several threads share a row, all of them take every step of
/// this class alike. `Atomics` has a static `max`. Unless it `is_general`, it serves no queries, no
/// cutoff and no `NearestImage`, and never takes the nearest leaves first, which leaves a GPU's
/// registers to the usual path.
template <class Found, class Atomics, bool is_general = true>
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): that depends on `Found`.
class NearestSeeker {
 public:
  PLESIO_FUNCTION NearestSeeker(TreeSearch const& args, int worker, Found const& found)
      : args_(args), worker_(worker), found_(found) {}

  PLESIO_FUNCTION void run() {
    rules::PairTest const& test = args_.test;
    bool const searches = args_.fills || test.rules.tells_apart() || has_cutoff();
    int const end = args_.first_task(worker_ + 1);
    for (int task = args_.first_task(worker_) + (searches ? 0 : Found::thread()); task < end;
         task += searches ? 1 : Found::threads) {
      // The rows of particles that are no members stay empty.
      if (!args_.fills && !has_cutoff() && task < test.rows) args_.kth_distances[task] = HUGE_VAL;
      if (args_.work.settled == nullptr || !args_.work.settled[task]) take(task, searches);
    }
    if (longest_ > 0)
      Atomics::max(&args_.report->longest_exponent, std::ilogb(longest_) + Report::exponent_bias);
  }

 private:
  PLESIO_FUNCTION void take(int task, bool searches) {
    if (searches) fetch_ahead(task + tree_width);
    task_ = task;
    i_ = args_.row_of(task);
    if (i_ < 0 || !args_.test.has_row(i_) || args_.i_checks[i_] < 0) return;
    system_ = args_.geometries.system_of(i_);
    images_.serve(args_.geometries.all[system_]);
    if (searches) find();
    if (args_.fills) {
      fill();
    } else {
      args_.rows.counts[i_] = searches ? found_.size() : full_length();
    }
  }

  /// Rows come in the order of the curve, so a CPU would wait for each one's own values.
  PLESIO_FUNCTION void fetch_ahead([[maybe_unused]] int task) const {
#ifndef PLESIO_ON_DEVICE
    int const i = task < args_.work.tasks ? args_.row_of(task) : -1;
    if (i < 0) return;
    prefetch(args_.test.i_set.positions, i);
    prefetch(args_.i_checks + i);
    args_.table.prefetch_row(i);
#endif
  }

  [[nodiscard]] PLESIO_FUNCTION bool has_cutoff() const {
    return is_general && args_.test.rules.cutoff < HUGE_VAL;
  }

  [[nodiscard]] PLESIO_FUNCTION bool is_periodic() const {
    return images_.shortest_period() < HUGE_VAL;
  }

  /// Whether each member counts only at its nearest image.
  [[nodiscard]] PLESIO_FUNCTION bool counts_once() const {
    return is_general && args_.nearest_image.applies;
  }

  [[nodiscard]] PLESIO_FUNCTION bool surely_counts(double squared_distance) const {
    return !counts_once() || squared_distance < args_.nearest_image.sure_square;
  }

  /// No cutoff of the row at hand with a member of this class is longer.
  [[nodiscard]] PLESIO_FUNCTION double cutoff_with(int size_class) const {
    rules::SizeClasses const& classes = args_.classes;
    double const by_type = classes.by_type(TreeInput::class_in(args_.test.i_set, i_), size_class);
    if (!is_general || classes.octaves == 0 || by_type == 0) return by_type;
    return cutoff_of_radii(classes.combine, args_.test.i_set.radii(i_),
                           classes.largest_radius(size_class), classes.cutoff);
  }

  [[nodiscard]] PLESIO_FUNCTION PointRange points_of(int size_class) const {
    if (cutoff_with(size_class) == 0) return {};
    int const* const start = args_.tree.starts + args_.section(system_, size_class);
    return {start[0], start[1]};
  }

  /// Unless rules leave some out, the length of a row takes no search.
  [[nodiscard]] PLESIO_FUNCTION int full_length() const {
    PointRange const points = points_of(0);
    int const others = points.end - points.begin - static_cast<int>(!args_.test.rules.queries);
    return is_periodic() && points.begin < points.end ? args_.work.nearest
                                                      : min(args_.work.nearest, others);
  }

  PLESIO_FUNCTION void fill() {
    for (int k = Found::thread(); k < max(found_.size(), args_.table.columns());
         k += Found::threads)
      args_.store_nearest(i_, k,
                          k < found_.size() ? found_[k] : Candidate{HUGE_VAL, no_neighbor, {}});
    if (found_.size() == 0) return;
    double const distance = std::sqrt(found_[found_.size() - 1].squared_distance);
    longest_ = max(longest_, min(distance, DBL_MAX));
    if (!has_cutoff() && found_.has_enough() && args_.kth_distances != nullptr)
      args_.kth_distances[i_] = distance;
    if (!has_cutoff() && !has_true_order(distance)) refuse(rules::InputError::scale);
    if (!args_.has_shifts && geometry::needs_shifts(images_.shortest_period(), distance)) {
      refuse(rules::InputError::images);
    }
  }

  /// Squares that overflow or underflow are equal, though their distances are not.
  [[nodiscard]] PLESIO_FUNCTION bool has_true_order(double farthest) const {
    if (farthest >= 1 / rules::widest_distance) return farthest <= rules::widest_distance;
    for (int k = 0; k < found_.size(); ++k) {
      if (args_.test.displacement(images_.geometry(), i_, index_of(found_[k].entry),
                                  found_[k].shift) != Vector{})
        return false;
    }
    return true;
  }

  PLESIO_FUNCTION void refuse(rules::InputError error) const {
    args_.report->errors.template record<Atomics>({error, args_.test.rules.queries, i_});
  }

  PLESIO_FUNCTION void find() {
    rules::PairRules const& rules = args_.test.rules;
    Vector const position = args_.test.i_set.positions(i_);
    Vector const step = position - last_position_;
    own_ = Wrapped::of(images_.geometry(), position);
    is_plain_ = !rules.tells_apart() && rules.special_levels() == 0 &&
                !(has_cutoff() && (rules.strict || rules.compares_roots)) &&
                !args_.tree.stats->any_moved && own_.x == position && own_.image_flags == Shift{};
    // With few, one row's distances say little, and the next row may be far beyond them.
    bool const follows_last =
        system_ == last_system_ && dot(step, step) <= (wants_few() ? 64 : 4) * last_bound_;
    // That holds enough nearly always, if the density is the same.
    double trial = follows_last ? last_bound_ * (1 + 1.8 / std::sqrt(1.0 * args_.work.nearest))
                                : first_guess();
    double const usual =
        counts_once() ? HUGE_VAL : images_.shortest_period() * images_.shortest_period() / 4;
    if (!follows_last) trial = min(trial, usual);
    double const limit = longest_trial();
    for (double growth = 1.5; collect(min(trial, limit)); growth *= growth) {
      if (found_.has_enough() || trial >= limit || has_all_members()) break;
      if (!has_cutoff() && trial >= usual && found_.size() == 0 && !has_any_partner()) break;
      // Beyond the box, each step takes more images.
      trial = min(trial > 0 ? growth * trial : usual, max(usual, 2 * trial));
    }
    found_.keep_nearest();
    last_position_ = position;
    last_system_ = system_;
    double const bound = found_.has_enough() ? found_[found_.size() - 1].squared_distance : -1;
    last_bound_ = wants_few() && follows_last && bound > 0 && !takes_nearest_first()
                      ? last_bound_ + (min(bound, 8 * last_bound_) - last_bound_) / 4
                      : bound;
    // Far from all members, no trial is good, and the next row is likely to be as far.
    takes_nearest_first_ = takes_nearest_first() && bound > 0 &&
                           found_[0].squared_distance > 0.8 * bound && args_.work.nearest > 1;
  }

  /// Where each counts once, a longer trial would find no more.
  [[nodiscard]] PLESIO_FUNCTION bool has_all_members() const {
    if (!counts_once()) return false;
    PointRange const points = points_of(0);
    return found_.size() >= points.end - points.begin - static_cast<int>(!args_.test.rules.queries);
  }

  [[nodiscard]] PLESIO_FUNCTION bool wants_few() const { return args_.work.nearest < tree_width; }

  /// No entry of the row at hand has a greater squared distance.
  [[nodiscard]] PLESIO_FUNCTION double longest_trial() const {
    if (!has_cutoff()) return HUGE_VAL;
    double cutoff = 0;
    for (int size_class = 0; size_class < args_.classes.paired; ++size_class)
      cutoff = max(cutoff, cutoff_with(size_class));
    return cutoff * cutoff * (is_plain_ ? 1 : 1 + tree_roundoff);
  }

  /// The squared distance to a point that is some way along the curve.
  [[nodiscard]] PLESIO_FUNCTION double first_guess() const {
    double guess = HUGE_VAL;
    for (int size_class = 0; size_class < args_.classes.paired; ++size_class) {
      PointRange const points = points_of(size_class);
      if (points.begin == points.end) continue;
      int const middle = !args_.test.rules.queries && task_ >= points.begin && task_ < points.end
                             ? task_
                             : point_near(args_.tree, points, own_.x);
      if (wants_few()) guess = min(guess, guess_in_leaf(points, middle));
      for (int way = -1; way <= 1; way += 2) {
        int const point = middle + way * (args_.work.nearest / 2 + tree_width);
        if (point < points.begin || point >= points.end) continue;
        // A surplus point belongs to a pile, which is likely to be that in the middle.
        bool const is_surplus = args_.tree.coordinates(point)[0] == HUGE_VAL;
        Vector const d = args_.tree.coordinates(is_surplus ? middle : point) - own_.x;
        guess = min(guess, dot(d, d));
      }
    }
    return guess;
  }

  /// The descent to `point` may have missed the row's surroundings. So this goes by the spacing
  /// along the curve there, unless the row is much further away than that.
  [[nodiscard]] PLESIO_FUNCTION double guess_in_leaf(PointRange const& points, int point) const {
    constexpr int way = tree_width / 2;
    int const other = point + way < points.end ? point + way : point - way;
    if (other < points.begin) return HUGE_VAL;
    Vector const x = args_.tree.coordinates(other);
    Vector const step = x - args_.tree.coordinates(point);
    double const spacing = dot(step, step) * (1 + args_.work.nearest) / 4;
    return spacing > 0 ? max(spacing, dot(x - own_.x, x - own_.x) / 32) : HUGE_VAL;
  }

  /// In a periodic box, the images of one partner fill any row.
  [[nodiscard]] PLESIO_FUNCTION bool has_any_partner() const {
    rules::PairTest const& test = args_.test;
    for (int size_class = 0; size_class < args_.classes.paired; ++size_class) {
      PointRange const points = points_of(size_class);
      for (int point = points.begin; point < points.end; ++point) {
        int const j = args_.tree.indices[point];
        if (test.is_near(i_, j, {}) && test.admits(i_, j) != rules::PairTest::Verdict::no)
          return true;
      }
    }
    return false;
  }

  /// Collects the entries up to the squared distance `trial`, or at least the nearest of them.
  /// Returns false if that would take too many images.
  PLESIO_FUNCTION bool collect(double trial) {
    constexpr double most_images = 1 << 22;
    bound_ = trial;
    highest_index_ = INT_MAX;
    double const extent = own_.extent + args_.tree.stats->extent;
    do {
      takes_nearest_first_ = takes_nearest_first() || has_given_up() || !surely_counts(bound_);
      overflows_ = 0;
      found_.clear();
      collect_from(ImageRange::home(extent));
      if (!is_periodic() || has_given_up()) continue;
      if (found_.has_enough() && near_periods().count() > 1) shorten();
      ImageRange::Periods const periods = near_periods();
      if (!(periods.count() <= most_images)) {
        refuse(rules::InputError::remote);
        found_.clear();
        return false;
      }
      images_.for_each(periods, extent, [&](Image const& image) {
        if (image.shift != Shift{}) collect_from(image);
      });
    } while (has_given_up());
    return true;
  }

  [[nodiscard]] PLESIO_FUNCTION bool has_given_up() const { return is_general && overflows_ > 3; }
  [[nodiscard]] PLESIO_FUNCTION bool takes_nearest_first() const {
    return is_general && takes_nearest_first_;
  }

  [[nodiscard]] PLESIO_FUNCTION ImageRange::Periods near_periods() const {
    double squared_reach = bound_;
    if (takes_nearest_first()) {
      // What lies across the periods, as the height above a slab does, brings no image nearer.
      int const* const starts = args_.tree.starts + args_.section(system_, 0);
      squared_reach += tree_roundoff * bound_ -
                       squared_gap_along(images_.geometry().grid.clampable, args_.tree,
                                         {starts[0], starts[args_.classes.count]}, own_.x);
    }
    return images_.near(own_.x, own_.x, std::sqrt(max(squared_reach, 0.0)),
                        counts_once() ? args_.nearest_image.periods : HUGE_VAL);
  }

  PLESIO_FUNCTION void shorten() {
    found_.keep_nearest();
    Candidate const& last = found_[found_.size() - 1];
    bound_ = last.squared_distance;
    // Many particles at one place must not all look at each other.
    if (bound_ == 0) highest_index_ = index_of(last.entry);
  }

  /// It is once there are enough, and then whenever there are a quarter more. There were so many
  /// `before`.
  [[nodiscard]] PLESIO_FUNCTION bool is_worth_shortening(int before) const {
    int const wanted = args_.work.nearest;
    return found_.size() >= (before < wanted ? wanted : wanted + wanted / 4 + 1);
  }

  PLESIO_FUNCTION void collect_from(Image const& image) {
    Probe probe{own_.x - image.translation, own_.x - image.translation, 0, 0};
    bool const is_plain = is_plain_ && image.shift == Shift{};
    for (int size_class = 0; size_class < args_.classes.paired; ++size_class) {
      PointRange const points = points_of(size_class);
      if (points.begin == points.end) continue;
      auto const aim = [&, cutoff = cutoff_with(size_class)] {
        double const reach =
            image.with_slack(has_cutoff() ? min(std::sqrt(bound_), cutoff) : std::sqrt(bound_));
        probe.squared_reach = has_given_up() ? -1 : reach * reach;
        probe.highest_index = highest_index_;
      };
      aim();
      NearestLeaves leaves(args_.tree, points);
      for (PointRange part = takes_nearest_first() ? next_leaf(leaves, probe, image) : points;
           part.begin < part.end;) {
        int const before = found_.size();
        found_.collect(
            args_.tree, part, probe,
            [&](int j, double squared_distance, Candidate& candidate) {
              return is_plain ? consider_plain(j, squared_distance, candidate)
                              : consider(j, image.shift, candidate);
            },
            [&] {
              overflows_ += static_cast<int>(!takes_nearest_first());
              shorten();
              aim();
            });
        if (!takes_nearest_first()) break;
        if (is_worth_shortening(before)) {
          shorten();
          aim();
        }
        part = next_leaf(leaves, probe, image);
      }
    }
  }

  /// Points that count at another image give no candidates, and so would never shorten the reach.
  PLESIO_FUNCTION PointRange next_leaf(NearestLeaves& leaves, Probe const& probe,
                                       Image const& image) const {
    return leaves.next(probe, [&](Vector const& low, Vector const& high) {
      return !surely_counts(bound_) &&
             args_.nearest_image.excludes(images_.geometry().grid, low - probe.low,
                                          high - probe.low, image.slack);
    });
  }

  PLESIO_FUNCTION bool consider_plain(int j, double squared_distance, Candidate& candidate) const {
    if (!surely_counts(squared_distance)) return consider(j, {}, candidate);
    candidate = {squared_distance, j, {}};
    return (j != i_ || args_.test.rules.queries) && squared_distance <= bound_ &&
           j <= highest_index_;
  }

  PLESIO_FUNCTION bool consider(int j, Shift const& image, Candidate& candidate) const {
    rules::PairTest const& test = args_.test;
    if (j > highest_index_) return false;
    Shift const shift = image + own_.image_flags - args_.tree.image_flags[j];
    Vector const d = test.displacement(images_.geometry(), i_, j, shift);
    if (!(dot(d, d) <= bound_) || !test.is_pair(i_, j, shift, d)) return false;
    if (counts_once() && !args_.nearest_image.admits(images_.geometry(), test.i_set.positions(i_),
                                                     test.j_set.positions(j), shift, dot(d, d)))
      return false;
    candidate = {dot(d, d), test.special_entry(images_.geometry(), i_, j, shift), shift};
    return candidate.entry != no_neighbor;
  }

  TreeSearch const& args_;
  int worker_;
  ImageRange images_;
  Found found_;

  // Of the row at hand.
  int task_ = 0;
  int i_ = 0;
  int system_ = 0;
  Wrapped own_{};
  /// Whether the distance that the walk finds to a member itself is all that counts.
  bool is_plain_ = false;
  /// No entry has a greater squared distance, or a greater index.
  double bound_ = 0;
  int highest_index_ = INT_MAX;
  /// How often the candidates of this trial have filled their room.
  int overflows_ = 0;
  bool takes_nearest_first_ = false;

  // Of the row before.
  Vector last_position_{};
  int last_system_ = 0;
  double last_bound_ = -1;
  /// The longest distance in all rows so far.
  double longest_ = 0;
};

}  // namespace plesio::detail::search
