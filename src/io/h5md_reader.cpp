#include "io/h5md_reader.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <functional>
#include <numeric>
#include <optional>

#include <plesio/error.hpp>
#include <plesio/limits.hpp>

#include "base/message.hpp"

namespace plesio::detail::io {
namespace {

using hdf5::Node;
using hdf5::Shape;

/// An H5MD element: a plain dataset, or a group whose `value` has a frame axis in front.
class Element {
 public:
  Element(Node const& parent, std::string const& name)
      : varies_(parent.child(name).is_group()),
        data_(varies_ ? parent.child(name).child("value") : parent.child(name)),
        shape_(data_.shape()) {
    if (!varies_) return;
    if (shape_.empty()) refuse_shape("...");
    frames_ = shape_.front();
    shape_.erase(shape_.begin());
  }

  [[nodiscard]] Node const& data() const { return data_; }
  [[nodiscard]] hsize_t frames() const { return frames_; }
  /// The shape of one frame.
  [[nodiscard]] Shape const& shape() const { return shape_; }

  [[noreturn]] void refuse_shape(std::string const& expected) const {
    throw InvalidInput(message(data_.path(), " has the wrong shape ",
                               hdf5::to_string(data_.shape()), ": expected ",
                               varies_ ? "[frames, " : "[", expected, ']'));
  }

  /// The values in `frame` of a trajectory of `frames`. An element with one frame serves them all.
  [[nodiscard]] std::vector<double> read(hsize_t frame, hsize_t frames,
                                         std::optional<RowRange> rows) const {
    if (frames_ != 1 && frames_ != frames) {
      throw InvalidInput(
          message(data_.path(), " has ", frames_, " frames, but the positions have ", frames));
    }
    auto const part = varies_ ? std::optional(frames_ == 1 ? 0 : frame) : std::nullopt;
    data_.check_stored(part);
    Shape shape = shape_;
    if (rows) shape.front() = rows->count;
    std::vector<double> values(
        std::accumulate(shape.begin(), shape.end(), hsize_t{1}, std::multiplies<>()));
    data_.read(values.data(), part, rows);
    return values;
  }

 private:
  bool varies_;
  Node data_;
  Shape shape_;
  hsize_t frames_ = 1;
};

Node choose_group(Node const& particles, std::string const& wanted) {
  if (!wanted.empty()) return particles.child(wanted);
  auto const names = particles.children();
  if (names.size() == 1) return particles.child(names.front());
  std::vector<std::string> candidates;
  std::string listed;
  for (auto const& name : names) {
    if (!particles.child(name).has("position")) continue;
    candidates.push_back(name);
    listed += (listed.empty() ? "" : ", ") + name;
  }
  if (candidates.size() == 1) return particles.child(candidates.front());
  if (candidates.empty()) throw InvalidInput("/particles/<group>/position is missing");
  throw InvalidInput("/particles has several groups with positions (" + listed + "): select one");
}

class FrameReader {
 public:
  FrameReader(Node const& root, Selection const& selection, Slice const& slice)
      : group_(choose_group(root.child("particles"), selection.group)),
        position_(group_, "position"),
        frame_(selection.frame) {
    auto const& shape = position_.shape();
    if (shape.size() != 2 || shape[1] < 2 || shape[1] > 3) position_.refuse_shape("particles, 3");
    if (shape[0] > max_particles) {
      throw InvalidInput(message(position_.data().path(), " has ", shape[0],
                                 " particles, but a list holds at most ", max_particles));
    }
    if (frame_ >= position_.frames()) {
      throw InvalidInput(message("there is no frame ", frame_, ": the file has ",
                                 position_.frames(), ", counted from 0"));
    }
    dimension_ = static_cast<int>(shape[1]);
    rows_ = rows_in(slice, shape[0]);
  }

  [[nodiscard]] Snapshot snapshot() const {
    auto const unit = position_.data().string("unit");
    Box const box = read_box(unit);
    Snapshot snapshot{read_positions(), box, unit, read_types()};
    drop_absent(snapshot);
    return snapshot;
  }

  [[nodiscard]] hsize_t frames() const { return position_.frames(); }

 private:
  [[nodiscard]] std::vector<double> read(Element const& element,
                                         std::optional<RowRange> rows = {}) const {
    return element.read(frame_, position_.frames(), rows);
  }

  [[nodiscard]] std::vector<Vector> read_positions() const {
    auto const values = read(position_, rows_);
    std::vector<Vector> positions(rows_.count);
    for (std::size_t n = 0; n < values.size(); ++n) {
      positions[n / dimension_][static_cast<int>(n % dimension_)] = values[n];
    }
    return positions;
  }

  /// Species that cannot serve as types, such as names, leave the positions usable. A row without a
  /// whole number gets -1.
  [[nodiscard]] std::vector<int> read_types() const {
    if (!group_.has("species")) return {};
    std::vector<double> species;
    try {
      species = read_per_particle("species");
    } catch (InvalidInput const&) {
      return {};
    }
    std::vector<int> types(species.size());
    std::transform(species.begin(), species.end(), types.begin(), [](double value) {
      bool const whole = value >= 0 && value <= INT_MAX && value == std::floor(value);
      return whole ? static_cast<int>(value) : -1;
    });
    return types;
  }

  /// Frames of different sizes share one array. H5MD marks an unused row with the fill value of
  /// `id`, and ZnH5MD with NaN in both the position and the species. Any other NaN is an error.
  void drop_absent(Snapshot& snapshot) const {
    auto& positions = snapshot.positions;
    auto& types = snapshot.types;
    bool const any_nan = std::any_of(positions.begin(), positions.end(),
                                     [](Vector const& x) { return std::isnan(x[0]); });
    auto const no_id = group_.has("id") ? Element(group_, "id").data().fill_value() : std::nullopt;
    auto const ids = no_id ? read_per_particle("id") : std::vector<double>();
    auto const species =
        any_nan && group_.has("species") ? read_per_particle("species") : std::vector<double>();
    std::size_t kept = 0;
    for (std::size_t i = 0; i < positions.size(); ++i) {
      if (no_id && ids[i] == *no_id) continue;
      if (!species.empty() && std::isnan(species[i]) && std::isnan(positions[i][0])) continue;
      if (!types.empty()) types[kept] = types[i];
      positions[kept++] = positions[i];
    }
    if (!types.empty()) types.resize(kept);
    positions.resize(kept);
  }

  [[nodiscard]] std::vector<double> read_per_particle(std::string const& name) const {
    Element const element(group_, name);
    auto const particles = position_.shape()[0];
    if (element.shape() != Shape{particles}) element.refuse_shape(std::to_string(particles));
    return read(element, rows_);
  }

  [[nodiscard]] Triple<bool> read_periodicity(Node const& box) const {
    Triple<bool> periodic{};
    // ZnH5MD keeps each frame's periodicity here, and only the first frame's in `boundary`.
    if (box.has("pbc")) {
      Element const pbc(box, "pbc");
      if (pbc.shape() != Shape{position_.shape()[1]}) pbc.refuse_shape(std::to_string(dimension_));
      auto const flags = read(pbc);
      for (int a = 0; a < dimension_; ++a) periodic[a] = flags[a] != 0;
      return periodic;
    }
    auto const words = box.strings("boundary");
    if (words.size() != position_.shape()[1]) {
      throw InvalidInput(message(position_.data().path(), " has the wrong shape ",
                                 hdf5::to_string(position_.data().shape()), " for a box with ",
                                 words.size(), " boundaries"));
    }
    for (int a = 0; a < dimension_; ++a) {
      periodic[a] = words[a] == "periodic";
      if (!periodic[a] && words[a] != "none") {
        throw InvalidInput(message("the boundary of ", box.path(), " is '", words[a],
                                   "', but must be 'periodic' or 'none'"));
      }
    }
    return periodic;
  }

  [[nodiscard]] Box read_box(std::string const& unit) const {
    Node const box = group_.child("box");
    auto const periodic = read_periodicity(box);
    if (periodic == Triple<bool>{}) return Box::open();

    Element const edges(box, "edges");
    auto const d = position_.shape()[1];
    bool const cuboid = edges.shape() == Shape{d};
    if (!cuboid && edges.shape() != Shape{d, d})
      edges.refuse_shape(message(d, " or ", d, " by ", d));
    auto const edge_unit = edges.data().string("unit");
    if (!unit.empty() && !edge_unit.empty() && unit != edge_unit) {
      throw InvalidInput(message("the positions are in ", unit, ", but the box is in ", edge_unit));
    }
    auto const values = read(edges);
    Triple<Vector> vectors{};
    for (int a = 0; a < dimension_; ++a) {
      for (int k = 0; k < dimension_; ++k) {
        if (!cuboid || a == k) vectors[a][k] = values[cuboid ? a : a * dimension_ + k];
      }
    }
    return {vectors[0], vectors[1], vectors[2], periodic};
  }

  Node group_;
  Element position_;
  hsize_t frame_;
  int dimension_ = 3;
  RowRange rows_{};
};

}  // namespace

Snapshot read_h5md(Node const& root, Selection const& selection, Slice const& slice) {
  return FrameReader(root, selection, slice).snapshot();
}

std::int64_t count_h5md_frames(Node const& root, std::string const& group) {
  return static_cast<std::int64_t>(FrameReader(root, {0, group}, {}).frames());
}

}  // namespace plesio::detail::io
