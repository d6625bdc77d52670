#include <cmath>
#include <functional>

#include <plesio/io/snapshot.hpp>

#include "harness/errors.hpp"
#include "harness/files.hpp"
#include "harness/systems.hpp"
#include "io/hdf5.hpp"

namespace plesio::test {
namespace {

using detail::io::hdf5::Node;
using detail::io::hdf5::Shape;

void add_values(Node const& parent, std::string const& name, Shape const& shape,
                std::vector<double> values = {}) {
  std::size_t size = 1;
  for (auto const extent : shape) size *= extent;
  values.resize(size, 1);
  parent.add_dataset(name, shape, values.data());
}

Node add_box(Node const& group, std::vector<std::string> const& boundary) {
  Node box = group.add_group("box");
  box.set_strings("boundary", boundary);
  return box;
}

Node add_periodic_box(Node const& group) {
  return add_box(group, {"periodic", "periodic", "periodic"});
}

/// Reads a file whose one particle group `fill` writes.
io::Snapshot read_h5md(std::function<void(Node const&)> const& fill, int frame = 0) {
  Folder const folder;
  detail::io::hdf5::write_file(folder.path("in"), [&](Node const& root) {
    fill(root.add_group("particles").add_group("all"));
  });
  return io::read_snapshot(folder.path("in"), {frame, {}});
}

TEST(H5md, ReadsPlainDatasetsInTwoDimensions) {
  auto const snapshot = read_h5md([](Node const& group) {
    add_values(group, "position", {2, 2}, {1, 2, 3, 4});
    add_values(add_box(group, {"periodic", "none"}), "edges", {2}, {5, 6});
  });
  EXPECT_EQ(snapshot.positions, (std::vector<Vector>{{1, 2, 0}, {3, 4, 0}}));
  EXPECT_EQ(snapshot.box.vector(0), (Vector{5, 0, 0}));
  EXPECT_TRUE(snapshot.box.is_periodic(0));
  EXPECT_FALSE(snapshot.box.is_periodic(1) || snapshot.box.is_periodic(2));
}

TEST(H5md, TellsThreeFramesOfEdgesFromOneMatrix) {
  auto const fill = [](Node const& group) {
    add_values(group.add_group("position"), "value", {3, 1, 3});
    add_values(add_periodic_box(group).add_group("edges"), "value", {3, 3}, {1, 2, 3, 4, 5, 6});
  };
  EXPECT_EQ(read_h5md(fill, 1).box.vector(1), (Vector{0, 5, 0}));
  EXPECT_TRUE(refuses([&] { return read_h5md(fill, 3); }, "no frame 3: the file has 3"));
}

/// Reads `frame` of two frames of gzipped floats in chunks of 4 particles, of which only the first
/// frame and 4 particles of the second were written, as far as they are among the first 8.
io::Snapshot read_chunked(hsize_t particles, int frame, float const* fill = nullptr) {
  using detail::io::hdf5::Handle;
  Folder const folder;
  auto const path = folder.path("in");
  detail::io::hdf5::write_file(path, [](Node const& root) {
    Node const group = root.add_group("particles").add_group("all");
    add_box(group, {"none", "none", "none"});
    static_cast<void>(group.add_group("position"));
  });
  {
    Handle const file(H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT), "opening");
    Handle const properties(H5Pcreate(H5P_DATASET_CREATE), "creating");
    Shape const chunk{1, 4, 3};
    H5Pset_chunk(properties.id(), 3, chunk.data());
    H5Pset_deflate(properties.id(), 6);
    if (fill != nullptr) H5Pset_fill_value(properties.id(), H5T_NATIVE_FLOAT, fill);
    Handle const space(H5Screate_simple(3, Shape{2, particles, 3}.data(), nullptr), "creating");
    Handle const part(H5Screate_simple(3, chunk.data(), nullptr), "creating");
    Handle const data(H5Dcreate2(file.id(), "particles/all/position/value", H5T_NATIVE_FLOAT,
                                 space.id(), H5P_DEFAULT, properties.id(), H5P_DEFAULT),
                      "creating");
    std::vector<float> const values(12, 0.1F);
    for (Shape const& corner : {Shape{0, 0, 0}, Shape{0, 4, 0}, Shape{1, 0, 0}}) {
      H5Sselect_hyperslab(space.id(), H5S_SELECT_SET, corner.data(), nullptr, chunk.data(),
                          nullptr);
      H5Dwrite(data.id(), H5T_NATIVE_FLOAT, part.id(), space.id(), H5P_DEFAULT, values.data());
    }
  }
  return io::read_snapshot(path, {frame, {}});
}

TEST(H5md, ReadsCompressedFloatsOnlyAsFarAsTheyWereWritten) {
  float const fill = NAN;
  EXPECT_EQ(read_chunked(8, 0).positions, std::vector<Vector>(8, {0.1F, 0.1F, 0.1F}));
  EXPECT_TRUE(refuses([] { return read_chunked(8, 1); }, "frame 1 was never written in full"));
  EXPECT_TRUE(std::isnan(read_chunked(8, 1, &fill).positions.at(4)[0]));
  for (float const* const padding : {&fill, static_cast<float const*>(nullptr)}) {
    EXPECT_TRUE(refuses([&] { return read_chunked(1'000'000'000, 0, padding); },
                        "[2, 1000000000, 3] but frame 0 was never written"));
  }
}

TEST(H5md, KeepsANanThatIsNotPadding) {
  auto const snapshot = read_h5md([](Node const& group) {
    add_values(group, "position", {3, 3}, {0, 0, 0, NAN, NAN, NAN, NAN, NAN, NAN});
    add_values(group, "species", {3}, {1, 1, NAN});
    add_box(group, {"none", "none", "none"});
  });
  ASSERT_EQ(snapshot.positions.size(), 2U);
  EXPECT_TRUE(std::isnan(snapshot.positions[1][0]));
}

TEST(H5md, NamesWhatIsWrongWithThePositions) {
  auto const shaped = [](Shape const& shape) {
    return read_h5md([&](Node const& group) {
      add_values(group.add_group("position"), "value", shape);
      add_values(add_periodic_box(group), "edges", {3});
    });
  };
  EXPECT_TRUE(refuses([&] { return shaped({1, 5, 4}); }, "value has the wrong shape [1, 5, 4]"));
  EXPECT_TRUE(refuses([&] { return shaped({1, 5, 2}); }, "value has the wrong shape [1, 5, 2]"));
  EXPECT_TRUE(refuses([&] { return shaped({5, 3}); }, "expected [frames, particles, 3]"));
  EXPECT_TRUE(refuses([&] { return shaped({}); }, "value has the wrong shape []"));
  EXPECT_TRUE(
      refuses([] { return read_h5md([](Node const&) {}); }, "/particles/all/position is missing"));
  EXPECT_TRUE(refuses(
      [] {
        return read_h5md([](Node const& group) { static_cast<void>(group.add_group("position")); });
      },
      "/particles/all/position/value is missing"));
}

TEST(H5md, NamesWhatIsWrongWithTheBox) {
  std::pair<std::function<void(Node const&)>, char const*> const cases[] = {
      {[](Node const&) {}, "/particles/all/box is missing"},
      {add_periodic_box, "/particles/all/box/edges is missing"},
      {[](Node const& g) { static_cast<void>(g.add_group("box")); }, "'boundary' of"},
      {[](Node const& g) {
         add_box(g, {"none", "wall", "none"});
       },
       "is 'wall'"},
      {[](Node const& g) { add_values(add_periodic_box(g), "edges", {4}); }, "wrong shape [4]"},
      {[](Node const& g) {
         add_values(add_periodic_box(g), "edges", {3, 3});
       },
       "singular"},
      {[](Node const& g) {
         add_values(add_periodic_box(g).add_group("edges"), "value", {2, 3});
       },
       "has 2 frames, but the positions have 1"},
      {[](Node const& g) {
         Node const box = add_periodic_box(g);
         add_values(box, "edges", {3});
         box.child("edges").set_strings("unit", {"nm"});
         g.child("position").set_strings("unit", {"Angstrom"});
       },
       "the positions are in Angstrom, but the box is in nm"},
  };
  for (auto const& bad : cases) {
    auto const fill = [&](Node const& group) {
      add_values(group, "position", {2, 3});
      bad.first(group);
    };
    EXPECT_TRUE(refuses([&] { return read_h5md(fill); }, bad.second));
  }
}

TEST(H5md, AsksWhichOfSeveralGroupsToRead) {
  Folder const folder;
  auto const path = folder.path("two.h5");
  detail::io::hdf5::write_file(path, [](Node const& root) {
    Node const particles = root.add_group("particles");
    for (std::string const name : {"ions", "water"}) {
      Node const group = particles.add_group(name);
      add_values(group, "position", {name.size(), 3});
      add_box(group, {"none", "none", "none"});
    }
  });
  EXPECT_TRUE(refuses([&] { return io::read_snapshot(path); }, "(ions, water): select one"));
  EXPECT_EQ(io::read_snapshot(path, {0, "water"}).positions.size(), 5U);
}

TEST(H5md, RefusesAFileThatIsCutOffAnywhere) {
  Folder const folder;
  auto const whole = contents_of(data_file("lammps.h5md"));
  for (std::size_t const size :
       {std::size_t{3}, std::size_t{40}, whole.size() / 2, whole.size() - 1}) {
    auto const path = folder.file("cut.h5md", whole.substr(0, size));
    EXPECT_TRUE(refuses([&] { return io::read_snapshot(path); }, "cut off"));
  }
}

TEST(H5md, NamesACompressionThatItCannotUndo) {
  using detail::io::hdf5::Handle;
  Folder const folder;
  auto const path = folder.file("packed.h5md", contents_of(data_file("mdanalysis_no_box.h5md")));
  {
    char const* const name = "/particles/trajectory/position/value";
    Shape const shape{1, 1, 3};
    Handle const file(H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT), "opening");
    Handle const space(H5Screate_simple(3, shape.data(), nullptr), "describing");
    Handle const properties(H5Pcreate(H5P_DATASET_CREATE), "describing");
    H5Pset_chunk(properties.id(), 3, shape.data());
    H5Pset_filter(properties.id(), 300, H5Z_FLAG_OPTIONAL, 0, nullptr);
    H5Ldelete(file.id(), name, H5P_DEFAULT);
    Handle const dataset(H5Dcreate2(file.id(), name, H5T_NATIVE_DOUBLE, space.id(), H5P_DEFAULT,
                                    properties.id(), H5P_DEFAULT),
                         "creating");
    H5Dwrite_chunk(dataset.id(), H5P_DEFAULT, 0, Shape(3).data(), 4, "junk");
  }
  EXPECT_TRUE(refuses([&] { return io::read_snapshot(path); }, "compressed with filter 300"));
}

TEST(H5md, ReadsBackWhatItWrites) {
  Folder const folder;
  std::vector frames{gas(triclinic({true, false, true}), 7), gas(triclinic({true, false, true}), 0),
                     gas(Box({1, 0, 0}, {0, 2, 0}, {0, 0, 3}, {true, false, true}), 12)};
  for (auto& frame : frames) frame.unit = "nm";
  frames[0].types = {1, 8, 1, 1, 8, 1, 6};
  io::write_h5md(folder.path("out.h5md"), frames);
  frames[2].types.resize(12);
  for (int n = 0; n < 3; ++n) {
    auto const snapshot = io::read_snapshot(folder.path("out.h5md"), {n, {}});
    EXPECT_EQ(snapshot.positions, frames[n].positions);
    EXPECT_EQ(snapshot.types, frames[n].types);
    EXPECT_EQ(snapshot.box.vector(2), frames[n].box.vector(2));
    EXPECT_FALSE(snapshot.box.is_periodic(1));
    EXPECT_EQ(snapshot.unit, "nm");
  }
  frames[2].box = Box::open();
  EXPECT_TRUE(refuses([&] { io::write_h5md(folder.path("out.h5md"), frames); }, "frame 2 differs"));
}

}  // namespace
}  // namespace plesio::test
