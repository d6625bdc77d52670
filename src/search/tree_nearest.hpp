#pragma once

// Finds the nearest of each row in a tree, without a cutoff. It collects all that lie within a
// trial distance, which comes from the row before, and tries a longer one if they are too few. If
// they are too many, it drops the farthest and shortens the distance.

#include "geometry/lattice.hpp"
#include "search/candidates.hpp"
#include "search/tree_walk.hpp"

namespace plesio::detail::search {

/// `Found` is like `Candidates`. Where several threads share a row, all of them take every step of
/// this class alike. `Atomics` has a static `max`.
template <class Found, class Atomics>
class NearestSeeker {
 public:
  PLESIO_FUNCTION NearestSeeker(TreeSearch const& args, int worker, Found const& found)
      : args_(args), worker_(worker), found_(found) {
    rules::PairRules const& rules = args.test.rules;
    leaves_out_ = rules.has_exclusions() || rules.kinds > 0 || rules.dropped_levels != 0;
  }

  PLESIO_FUNCTION void run() {
    rules::PairTest const& test = args_.test;
    bool const searches = args_.fills || leaves_out_;
    int const end = args_.first_task(worker_ + 1);
    for (int task = args_.first_task(worker_) + (searches ? 0 : Found::thread()); task < end;
         task += searches ? 1 : Found::threads) {
      // The rows of particles that are no members stay empty.
      if (!args_.fills && task < test.rows) args_.kth_distances[task] = HUGE_VAL;
      if (!test.rules.queries && task >= args_.members()) continue;
      i_ = test.rules.queries ? task : args_.tree.indices[task];
      if (!test.has_row(i_) || args_.i_checks[i_] < 0) continue;
      system_ = args_.geometries.system_of(i_);
      images_.serve(args_.geometries.all[system_]);
      if (searches) find();
      if (args_.fills) {
        fill();
      } else {
        args_.rows.counts[i_] = searches ? found_.size() : full_length();
      }
    }
  }

 private:
  [[nodiscard]] PLESIO_FUNCTION bool is_periodic() const {
    return images_.shortest_period() < HUGE_VAL;
  }

  [[nodiscard]] PLESIO_FUNCTION PointRange points_of(int size_class) const {
    if (args_.classes.by_type(TreeInput::class_in(args_.test.i_set, i_), size_class) == 0)
      return {};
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
    Rows const& rows = args_.rows;
    std::int64_t const start = rows.at(i_, 0);
    for (int k = Found::thread(); k < found_.size(); k += Found::threads)
      rows.store(start + k * rows.column_stride, found_[k].entry, found_[k].shift);
    if (found_.size() == 0) return;
    double const distance = std::sqrt(found_[found_.size() - 1].squared_distance);
    if (found_.has_enough()) args_.kth_distances[i_] = distance;
    if (!args_.has_shifts && geometry::needs_shifts(images_.shortest_period(), distance)) {
      refuse(rules::InputError::images);
    }
  }

  PLESIO_FUNCTION void refuse(rules::InputError error) const {
    args_.report->errors.template record<Atomics>({error, args_.test.rules.queries, i_});
  }

  PLESIO_FUNCTION void find() {
    Vector const position = args_.test.i_set.positions(i_);
    Vector const step = position - last_position_;
    own_ = Wrapped::of(images_.geometry(), position);
    is_plain_ = !leaves_out_ && args_.test.rules.special_levels() == 0 &&
                !args_.tree.stats->any_moved && own_.x == position && own_.image_flags == Shift{};
    bool const follows_last = system_ == last_system_ && dot(step, step) <= 4 * last_bound_;
    // That holds enough nearly always, if the density is the same.
    double trial = follows_last ? last_bound_ * (1 + 1.8 / std::sqrt(1.0 * args_.work.nearest))
                                : first_guess();
    double const usual = images_.shortest_period() * images_.shortest_period() / 4;
    if (!follows_last) trial = min(trial, usual);
    for (double growth = 1.5; collect(trial); growth *= growth) {
      if (found_.has_enough() || trial == HUGE_VAL) break;
      if (trial >= usual && found_.size() == 0 && !has_any_partner()) break;
      // Beyond the box, each step takes more images.
      trial = min(trial > 0 ? growth * trial : usual, max(usual, 2 * trial));
    }
    found_.keep_nearest();
    last_position_ = position;
    last_system_ = system_;
    last_bound_ = found_.has_enough() ? found_[found_.size() - 1].squared_distance : -1;
  }

  /// The squared distance to a point that is some way along the curve.
  [[nodiscard]] PLESIO_FUNCTION double first_guess() const {
    double guess = HUGE_VAL;
    for (int size_class = 0; size_class < args_.classes.paired; ++size_class) {
      PointRange const points = points_of(size_class);
      if (points.begin == points.end) continue;
      int const middle = point_near(args_.tree, points, own_.x);
      for (int way = -1; way <= 1; way += 2) {
        int const point = middle + way * (args_.work.nearest / 2 + tree_width);
        if (point < points.begin || point >= points.end) continue;
        Vector const d = args_.tree.coordinates(point) - own_.x;
        guess = min(guess, dot(d, d));
      }
    }
    return guess;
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
    found_.clear();
    bound_ = trial;
    highest_index_ = INT_MAX;
    double const extent = own_.extent + args_.tree.stats->extent;
    collect_from(ImageRange::home(extent));
    if (!is_periodic()) return true;
    auto periods = images_.near(own_.x, own_.x, std::sqrt(bound_));
    if (periods.count() > 1 && found_.has_enough()) {
      shorten();
      periods = images_.near(own_.x, own_.x, std::sqrt(bound_));
    }
    if (!(periods.count() <= most_images)) {
      refuse(rules::InputError::remote);
      found_.clear();
      return false;
    }
    images_.for_each(periods, extent, [&](Image const& image) {
      if (image.shift != Shift{}) collect_from(image);
    });
    return true;
  }

  PLESIO_FUNCTION void shorten() {
    found_.keep_nearest();
    Candidate const& last = found_[found_.size() - 1];
    bound_ = last.squared_distance;
    // Many particles at one place must not all look at each other.
    if (bound_ == 0) highest_index_ = index_of(last.entry);
  }

  PLESIO_FUNCTION void collect_from(Image const& image) {
    Probe probe{own_.x - image.translation, own_.x - image.translation, 0, 0};
    auto const aim = [&] {
      double const reach = image.with_slack(std::sqrt(bound_));
      probe.squared_reach = reach * reach;
      probe.highest_index = highest_index_;
    };
    aim();
    bool const is_plain = is_plain_ && image.shift == Shift{};
    for (int size_class = 0; size_class < args_.classes.paired; ++size_class) {
      PointRange const points = points_of(size_class);
      if (points.begin == points.end) continue;
      found_.collect(
          args_.tree, points, probe,
          [&](int j, double squared_distance, Candidate& candidate) {
            return is_plain ? consider_plain(j, squared_distance, candidate)
                            : consider(j, image.shift, candidate);
          },
          [&] {
            shorten();
            aim();
          });
    }
  }

  PLESIO_FUNCTION bool consider_plain(int j, double squared_distance, Candidate& candidate) const {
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
    candidate = {dot(d, d), test.special_entry(images_.geometry(), i_, j, shift), shift};
    return candidate.entry != no_neighbor;
  }

  TreeSearch const& args_;
  int worker_;
  /// Whether the rules may leave a row shorter than the particles would.
  bool leaves_out_;
  ImageRange images_;
  Found found_;

  // Of the row at hand.
  int i_ = 0;
  int system_ = 0;
  Wrapped own_{};
  /// Whether the distance that the walk finds to a member itself is all that counts.
  bool is_plain_ = false;
  /// No entry has a greater squared distance, or a greater index.
  double bound_ = 0;
  int highest_index_ = INT_MAX;

  // Of the row before.
  Vector last_position_{};
  int last_system_ = 0;
  double last_bound_ = -1;
};

}  // namespace plesio::detail::search
