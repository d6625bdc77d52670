#include "support/reference.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "support/images.hpp"

namespace plesio::support {
namespace {

using Id = std::int64_t;

/// One particle, with what it has by default filled in.
struct Member {
  Member(System const& system, int i)
      : x(system.positions[i]),
        index(i),
        ghost(i >= system.owned()),
        id(system.ids.empty() ? i : system.ids[i]),
        molecule(system.molecules.empty() ? 0 : system.molecules[i]),
        type(system.types.empty() ? 0 : system.types[i]),
        groups(system.groups.empty() ? all_groups : system.groups[i]),
        radius(system.radii.empty() ? 0 : system.radii[i]) {}

  Vector x;
  int index;
  bool ghost;
  Id id;
  Id molecule;
  int type;
  std::uint32_t groups;
  double radius;
};

double dot(Vector const& a, Vector const& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

Vector cross(Vector const& a, Vector const& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

class Referee {
 public:
  Referee(System const& own, Rules const& rules, Options const& options)
      : rules_(rules), options_(options), has_active_(own.active.has_value()) {
    if (own.active) active_.insert(own.active->begin(), own.active->end());
    for (auto const& [a, b] : own.bonds) {
      bonded_[a].insert(b);
      bonded_[b].insert(a);
    }
    for (auto const& [a, b, cutoff] : rules.type_cutoffs) cutoffs_[std::minmax(a, b)] = cutoff;
    for (auto const& [a, b] : rules.excluded_types) cutoffs_[std::minmax(a, b)] = 0;
  }

  [[nodiscard]] bool is_active(int i) const { return !has_active_ || active_.count(i) > 0; }

  /// The fewest bonds from `id` to each particle that is at most three away.
  [[nodiscard]] std::map<Id, int> levels_from(Id id) const {
    std::map<Id, int> levels{{id, 0}};
    for (int level = 1; level <= 3; ++level) {
      for (auto const& known : std::map<Id, int>(levels)) {
        if (bonded_.count(known.first) == 0) continue;
        for (Id const next : bonded_.at(known.first)) levels.emplace(next, level);
      }
    }
    return levels;
  }

  /// The level that the row of `a` gives the image of `b` at `d`, or nothing if it lacks that
  /// image.
  [[nodiscard]] std::optional<int> decide(Member const& a, Member const& b, Shift const& shift,
                                          Vector const& d, Box const& box, int level) const {
    if (!is_near(a, b, d) || is_excluded(a, b)) return std::nullopt;
    if (options_.half && !holds_half(a, b, shift, d)) return std::nullopt;
    if (level == 0 || rules_.special.at(level - 1) == Special::keep || is_far(d, box)) return 0;
    if (rules_.special.at(level - 1) == Special::drop) return std::nullopt;
    return level;
  }

  /// Whether `a` and `b` make a pair at any distance.
  [[nodiscard]] bool may_pair(Member const& a, Member const& b) const {
    return is_near(a, b, {}) && !is_excluded(a, b);
  }

 private:
  [[nodiscard]] double from_radii(double own, double other) const {
    if (rules_.combine == Combine::maximum) return std::max(own, other);
    if (rules_.combine == Combine::minimum) return std::min(own, other);
    return rules_.combine == Combine::own ? own : own + other;
  }

  [[nodiscard]] bool is_near(Member const& a, Member const& b, Vector const& d) const {
    double cutoff =
        rules_.add_radii ? from_radii(a.radius, b.radius) + rules_.cutoff : rules_.cutoff;
    auto const named = cutoffs_.find(std::minmax(a.type, b.type));
    if (named != cutoffs_.end()) cutoff = named->second;
    if (cutoff <= 0) return false;
    return options_.strict ? dot(d, d) < cutoff * cutoff : dot(d, d) <= cutoff * cutoff;
  }

  [[nodiscard]] bool is_excluded(Member const& a, Member const& b) const {
    for (auto const& [one, other] : rules_.excluded_groups) {
      if ((a.groups & one) != 0 && (b.groups & other) != 0) return true;
      if ((a.groups & other) != 0 && (b.groups & one) != 0) return true;
    }
    auto const shared = a.groups & b.groups;
    return ((shared & rules_.exclude_intra) != 0 && a.molecule == b.molecule) ||
           ((shared & rules_.exclude_inter) != 0 && a.molecule != b.molecule);
  }

  [[nodiscard]] bool holds_half(Member const& a, Member const& b, Shift const& shift,
                                Vector const& d) const {
    if (a.index == b.index) return std::array{shift[0], shift[1], shift[2]} > std::array{0, 0, 0};
    if (!is_active(b.index)) return true;
    if (!options_.newton || !b.ghost) return a.index < b.index;
    bool const odd = (a.id % 2 == 0) != (b.id % 2 == 0);
    if (a.id != b.id) return a.id > b.id ? odd : !odd;
    double const noise = 0.0137 * (std::abs(d[0]) + std::abs(d[1]) + std::abs(d[2]));
    for (int k = 2; k > 0; --k) {
      if (std::abs(d[k]) > noise) return d[k] > 0;
    }
    return d[0] > 0;
  }

  /// Whether `d` exceeds half of lx, ly or lz, in the frame that LAMMPS would turn the box into.
  [[nodiscard]] bool is_far(Vector const& d, Box const& own_box) const {
    Box const box = rules_.global_box.value_or(own_box);
    Vector const z = cross(box.vector(0), box.vector(1));
    Triple<Vector> const axes{box.vector(0), cross(z, box.vector(0)), z};
    for (int a = 0; a < 3; ++a) {
      if (!box.is_periodic(a)) continue;
      if (2 * std::abs(dot(d, axes[a])) > std::abs(dot(box.vector(a), axes[a]))) return true;
    }
    return false;
  }

  Rules const& rules_;
  Options options_;
  bool has_active_;
  std::set<int> active_;
  std::map<Id, std::set<Id>> bonded_;
  std::map<std::pair<int, int>, double> cutoffs_;
};

/// Whether the distance alone decides, which needs no pass on the host.
bool is_plain(System const& particles, Rules const& rules) {
  return !particles.is_batch() && particles.ghosts == 0 && !particles.active && !rules.add_radii &&
         rules.type_cutoffs.empty() && rules.excluded_types.empty() &&
         rules.excluded_groups.empty() && (rules.exclude_intra | rules.exclude_inter) == 0 &&
         rules.special == Rules().special;
}

/// Every image within the largest cutoff, for so many `wanted` rows. Those of queries come after
/// the particles.
std::vector<Row> candidates(System const& particles, Rules const& rules, System const* queries,
                            int wanted) {
  io::Snapshot all{particles.positions, particles.box, {}};
  double cutoff = largest_cutoff(rules, particles.radii);
  if (queries != nullptr) {
    all.positions.insert(all.positions.end(), queries->positions.begin(), queries->positions.end());
    cutoff = std::max(cutoff, largest_cutoff(rules, queries->radii));
  }
  Options options;
  options.shifts = true;
  int const first_row = queries != nullptr ? particles.size() : 0;
  if (!particles.is_batch())
    return brute_force(all, cutoff, options, std::pair{first_row, first_row + wanted});

  std::vector<Row> rows;
  for (std::size_t system = 0; system < particles.boxes.size(); ++system) {
    auto const first = static_cast<int>(rows.size());
    auto const begin = all.positions.begin() + first;
    io::Snapshot const part{{begin, begin + particles.sizes[system]}, particles.boxes[system], {}};
    for (Row const& row : brute_force(part, cutoff, options)) {
      for (Entry& entry : rows.emplace_back(row)) entry[0] += first;
    }
  }
  return rows;
}

/// The entries of a row, each with its squared distance.
using MeasuredRow = std::vector<std::pair<double, Entry>>;

Row finish_row(MeasuredRow measured, Options const& options) {
  if (options.nearest > 0) {
    auto const kept =
        std::min<std::ptrdiff_t>(static_cast<std::ptrdiff_t>(measured.size()), options.nearest);
    std::partial_sort(measured.begin(), measured.begin() + kept, measured.end());
    measured.resize(kept);
  }
  Row row;
  for (auto const& [squared, entry] : measured) {
    row.push_back(options.shifts ? entry : Entry{entry[0], 0, 0, 0, entry[4]});
  }
  std::sort(row.begin(), row.end());
  return row;
}

/// Measures the entries of one row.
class RowJudge {
 public:
  RowJudge(Referee const& referee, Member const& own, System const& particles, Box const& box,
           Keep const& keep)
      : referee_(referee),
        own_(own),
        levels_(referee.levels_from(own.id)),
        particles_(particles),
        box_(box),
        keep_(keep) {}

  void consider(Entry entry, MeasuredRow& row) const {
    Member const other(particles_, entry[0]);
    Vector const d = vector_between(own_.x, other.x, entry, box_);
    auto const level = referee_.decide(own_, other, {entry[1], entry[2], entry[3]}, d, box_,
                                       levels_.count(other.id) > 0 ? levels_.at(other.id) : 0);
    if (!level) return;
    entry[4] = *level;
    if (!keep_ || keep_(own_.index, entry)) row.emplace_back(dot(d, d), entry);
  }

  /// Doubles a cutoff until it holds the `wanted` entries among the particles from `first` up to
  /// `end`.
  [[nodiscard]] MeasuredRow without_cutoff(int first, int end, std::size_t wanted,
                                           bool is_query) const {
    std::vector<int> partners;
    for (int j = first; j < end; ++j) {
      if (referee_.may_pair(own_, Member(particles_, j))) partners.push_back(j);
    }
    double cutoff = HUGE_VAL;
    for (int a = 0; a < 3; ++a) {
      if (box_.is_periodic(a))
        cutoff = std::min(cutoff, std::sqrt(dot(box_.vector(a), box_.vector(a))) / 8);
    }
    for (;; cutoff *= 2) {
      MeasuredRow row;
      Images const images(box_, cutoff);
      for (int const j : partners) {
        images.for_each(particles_.positions[j] - own_.x, [&](Shift const& s) {
          Entry const entry{j, s[0], s[1], s[2], 0};
          Vector const d = vector_between(own_.x, particles_.positions[j], entry, box_);
          if (dot(d, d) <= cutoff * cutoff && (is_query || j != own_.index || s != Shift{}))
            consider(entry, row);
        });
      }
      if (row.size() >= wanted || partners.empty() || cutoff == HUGE_VAL) return row;
    }
  }

 private:
  Referee const& referee_;
  Member own_;
  std::map<Id, int> levels_;
  System const& particles_;
  Box const& box_;
  Keep const& keep_;
};

/// The first particle of the system that row `i` is in, and the end of them.
std::pair<int, int> system_of(System const& particles, int i) {
  int first = 0;
  for (int const size : particles.sizes) {
    if (i < first + size) return {first, first + size};
    first += size;
  }
  return {0, particles.size()};
}

}  // namespace

double largest_cutoff(Rules const& rules, std::vector<double> const& radii) {
  double largest = rules.cutoff;
  for (auto const& named : rules.type_cutoffs) largest = std::max(largest, named.cutoff);
  if (!rules.add_radii || radii.empty()) return largest;
  double const radius = *std::max_element(radii.begin(), radii.end());
  return (rules.combine == Combine::sum ? 2 * radius : radius) + largest;
}

std::vector<Box const*> row_boxes(System const& particles, std::size_t rows) {
  std::vector<Box const*> boxes;
  for (std::size_t system = 0; system < particles.boxes.size(); ++system) {
    boxes.insert(boxes.end(), particles.sizes[system], &particles.boxes[system]);
  }
  boxes.resize(rows, &particles.box);
  return boxes;
}

Vector vector_between(Vector const& from, Vector const& to, Entry const& entry, Box const& box) {
  Vector d{};
  for (int k = 0; k < 3; ++k) {
    d[k] = (to[k] - from[k]) + (entry[1] * box.vector(0)[k] + entry[2] * box.vector(1)[k] +
                                entry[3] * box.vector(2)[k]);
  }
  return d;
}

std::vector<Row> reference_rows(System const& particles, Rules const& rules, Options const& options,
                                System const* queries, Keep const& keep) {
  if (queries == nullptr && !keep && options.nearest == 0 && is_plain(particles, rules)) {
    return brute_force(particles, rules.cutoff, options);
  }
  System const& own = queries != nullptr ? *queries : particles;
  Referee const referee(own, rules, options);
  bool const has_cutoff = rules.cutoff != no_cutoff;
  std::vector<Row> rows(options.ghost_rows ? own.size() : own.owned());
  auto const near = has_cutoff
                        ? candidates(particles, rules, queries, static_cast<int>(rows.size()))
                        : std::vector<Row>();
  auto const boxes = row_boxes(particles, rows.size());
  for (int i = 0; i < static_cast<int>(rows.size()); ++i) {
    if (!referee.is_active(i)) continue;
    RowJudge const judge(referee, Member(own, i), particles, *boxes[i], keep);
    MeasuredRow measured;
    if (has_cutoff) {
      for (Entry const& entry : near[queries != nullptr ? particles.size() + i : i]) {
        if (entry[0] < particles.size()) judge.consider(entry, measured);
      }
    } else {
      auto const [first, end] = system_of(particles, i);
      measured = judge.without_cutoff(first, end, options.nearest, queries != nullptr);
    }
    rows[i] = finish_row(std::move(measured), options);
  }
  return rows;
}

}  // namespace plesio::support
