#include <algorithm>
#include <climits>
#include <cmath>
#include <map>
#include <memory>

#include <plesio/limits.hpp>

#include "io/h5md_element.hpp"
#include "io/hdf5.hpp"
#include "io/selection.hpp"

namespace plesio::detail::io {
namespace {

using hdf5::Node;
using hdf5::Shape;
using plesio::io::Snapshot;

/// The only one of `paths`.
std::string the_one(std::vector<std::string> const& paths, char const* what) {
  if (paths.size() == 1) return paths.front();
  std::string listed;
  for (auto const& path : paths) listed += (listed.empty() ? "" : ", ") + path;
  throw InvalidInput(message(what, " (", listed, "): select one"));
}

/// H5MD's root may be any group of the file.
Node find_particles(Node const& root) {
  if (root.has("particles")) return root.child("particles");
  auto const paths = root.descendants_named("particles");
  if (paths.empty()) throw InvalidInput(message("/particles is missing. ", unknown_format));
  return root.child(the_one(paths, "the file has several sets of particle groups"));
}

Node choose_group(Node const& root, std::string const& wanted) {
  if (wanted.rfind('/', 0) == 0) return root.child(wanted.substr(1));
  Node const particles = find_particles(root);
  if (!wanted.empty()) return particles.child(wanted);
  auto names = particles.children();
  if (names.size() == 1) return particles.child(names.front());
  auto const lacks_positions = [&](auto const& name) {
    return !particles.child(name).has("position");
  };
  names.erase(std::remove_if(names.begin(), names.end(), lacks_positions), names.end());
  if (names.empty()) throw InvalidInput(particles.path() + "/<group>/position is missing");
  return particles.child(the_one(names, "/particles has several groups with positions"));
}

class Reader {
 public:
  Reader(Node const& root, Selection selection, Slice const& slice, bool in_turn)
      : selection_(std::move(selection)),
        in_turn_(in_turn),
        group_(choose_group(root, selection_.group)),
        position_(group_, "position", in_turn) {
    auto const& shape = position_.shape();
    if (shape.size() != 2 || shape[1] < 2 || shape[1] > 3) position_.refuse_shape("particles, 3");
    if (shape[0] > max_particles) {
      throw InvalidInput(message(position_.data().path(), " has ", shape[0],
                                 " particles, but a list holds at most ", max_particles));
    }
    dimension_ = static_cast<int>(shape[1]);
    rows_ = rows_in(slice, shape[0]);
  }

  [[nodiscard]] hsize_t frames() const { return position_.frames(); }

  [[nodiscard]] Snapshot snapshot(hsize_t frame) {
    frame_ = frame;
    auto positions = read_positions();
    auto const unit = position_.data().string("unit");
    Snapshot snapshot{std::move(positions), read_box(unit), unit};
    read_species(snapshot);
    drop_absent(snapshot);
    return snapshot;
  }

 private:
  /// Each is opened once.
  Element& element(Node const& parent, std::string const& name) {
    return elements_.try_emplace(name, parent, name, in_turn_).first->second;
  }

  /// An element with one frame serves them all. One that `lasts` may be sampled less often than the
  /// positions, and then holds until its next step.
  [[nodiscard]] std::vector<double> read(Element& element, std::optional<RowRange> rows = {},
                                         bool lasts = false) {
    if (element.frames() == frames()) return element.read(frame_, rows);
    if (element.frames() == 1) return element.read(0, rows);
    auto const step = position_.step(frame_);
    auto const own = step ? element.frame_at(*step) : std::nullopt;
    if (own && (lasts || element.step(*own) == step)) return element.read(*own, rows);
    throw InvalidInput(message(element.data().path(), " has ", element.frames(),
                               " frames, but the positions have ", frames()));
  }

  [[nodiscard]] std::vector<Vector> read_positions() {
    auto const values = position_.read(frame_, rows_);
    check_written(values);
    std::vector<Vector> positions(rows_.count);
    for (std::size_t n = 0; n < values.size(); ++n) {
      positions[n / dimension_][static_cast<int>(n % dimension_)] = values[n];
    }
    return positions;
  }

  /// Writers allocate frames ahead, and HDF5 gives the fill value where they did not get to. Steps
  /// that do not rise are not enough to tell, since a run may have been restarted.
  void check_written(std::vector<double> const& own_values) {
    hsize_t const particles = position_.shape()[0];
    if (!position_.varies() || particles == 0 || position_.step_rises(frame_)) return;
    if (particles == 1 && frame_ == 0) return;
    // Two particles are enough. The last show a frame that is half written, unless they are
    // padding.
    double const fill = position_.data().fill_value().value_or(0);
    hsize_t const count = std::min<hsize_t>(particles, 2);
    RowRange const rows{std::isnan(fill) || group_.has("id") ? 0 : particles - count, count};
    auto const is_fill = [&](double x) { return x == fill || (std::isnan(x) && std::isnan(fill)); };
    bool const is_own =
        rows.first >= rows_.first && rows.first + count <= rows_.first + rows_.count;
    auto const values = is_own ? std::vector<double>() : position_.read_again(frame_, rows);
    double const* const first =
        is_own ? own_values.data() + (rows.first - rows_.first) * dimension_ : values.data();
    if (!std::all_of(first, first + count * dimension_, is_fill)) return;
    throw InvalidInput(message("frame ", frame_,
                               " was never written in full: its step does not rise", ", and ",
                               position_.data().path(), " has only its fill value there"));
  }

  /// Species that cannot serve as types, such as text, leave the positions usable. A row without a
  /// whole number gets -1.
  void read_species(Snapshot& snapshot) {
    if (!group_.has("species")) return;
    std::vector<double> species;
    try {
      species = read_per_particle("species");
    } catch (InvalidInput const&) {
      return;
    }
    snapshot.species = element(group_, "species").data().enumeration();
    snapshot.types.resize(species.size());
    std::transform(species.begin(), species.end(), snapshot.types.begin(), [](double value) {
      bool const whole = value >= 0 && value <= INT_MAX && value == std::floor(value);
      return whole ? static_cast<int>(value) : -1;
    });
  }

  /// Frames of different sizes share one array. H5MD marks an unused row with the fill value of
  /// `id`, and ZnH5MD with NaN in both the position and the species. Any other NaN is an error.
  void drop_absent(Snapshot& snapshot) {
    auto& positions = snapshot.positions;
    auto& types = snapshot.types;
    bool const any_nan = std::any_of(positions.begin(), positions.end(),
                                     [](Vector const& x) { return std::isnan(x[0]); });
    auto const no_id = group_.has("id") ? element(group_, "id").data().fill_value() : std::nullopt;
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

  [[nodiscard]] std::vector<double> read_per_particle(std::string const& name) {
    Element& values = element(group_, name);
    auto const particles = position_.shape()[0];
    if (values.shape() != Shape{particles}) values.refuse_shape(std::to_string(particles));
    return read(values, rows_, name == "species");
  }

  [[nodiscard]] Triple<bool> read_periodicity(Node const& box) {
    Triple<bool> periodic{};
    // ZnH5MD keeps each frame's periodicity here, and only the first frame's in `boundary`.
    if (box.has("pbc")) {
      Element& pbc = element(box, "pbc");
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

  [[nodiscard]] Box read_box(std::string const& unit) {
    if (selection_.periodic == Triple<bool>{}) return Box::open();
    Node const box = group_.child("box");
    auto const periodic = selection_.periodic ? *selection_.periodic : read_periodicity(box);
    if (periodic == Triple<bool>{}) return Box::open();

    Element& edges = element(box, "edges");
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
    return selected_box(vectors, periodic, selection_);
  }

  Selection selection_;
  bool in_turn_;
  Node group_;
  Element position_;
  std::map<std::string, Element> elements_;
  int dimension_ = 3;
  RowRange rows_{};
  hsize_t frame_ = 0;
};

}  // namespace

void read_h5md(std::string const& path, Selection const& selection, Slice const& slice,
               bool to_the_end, Visit const& visit) {
  check_no_atom_style(selection);
  auto const close = [](Reader const* open) {
    hdf5::Lock const lock;
    delete open;
  };
  // Other threads may use HDF5 while this one visits a frame.
  std::optional<hdf5::Lock> lock(std::in_place);
  std::unique_ptr<Reader, decltype(close)> const reader(
      new Reader(hdf5::open_file(path), selection, slice, to_the_end), close);
  auto const frames = static_cast<std::int64_t>(reader->frames());
  if (selection.frame >= frames) refuse_frame(selection.frame, frames);
  for (auto n = selection.frame; n < (to_the_end ? frames : selection.frame + 1); ++n) {
    Snapshot snapshot = reader->snapshot(n);
    lock.reset();
    visit(std::move(snapshot), static_cast<double>(n + 1) / static_cast<double>(frames));
    lock.emplace();
  }
}

}  // namespace plesio::detail::io
