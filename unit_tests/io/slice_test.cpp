#include <plesio/io/snapshot.hpp>

#include "harness/errors.hpp"
#include "harness/files.hpp"
#include "harness/systems.hpp"

namespace plesio::test {
namespace {

io::Snapshot join_slices(std::string const& path, int parts, int frame) {
  io::Snapshot all;
  for (int part = 0; part < parts; ++part) {
    auto const slice = io::read_slice(path, {part, parts}, {frame, {}});
    all.positions.insert(all.positions.end(), slice.positions.begin(), slice.positions.end());
    all.types.insert(all.types.end(), slice.types.begin(), slice.types.end());
    all.ids.insert(all.ids.end(), slice.ids.begin(), slice.ids.end());
  }
  return all;
}

TEST(Slices, JoinToTheWholeFrame) {
  Folder const folder;
  io::write_h5md(folder.path("uneven.h5md"), {gas(triclinic(), 30), gas(triclinic(), 11, 2)});
  for (auto const& [path, frame] :
       {std::pair{folder.path("uneven.h5md"), 1},
        {data_file("lammps.h5md"), 0},
        {data_file("znh5md.h5"), 0},
        {data_file("znh5md.h5"), 1},
        {std::string(PLESIO_SOURCE_DIR "/fuzz_tests/lammps_data/full.data"), 0}}) {
    auto const whole = io::read_snapshot(path, {frame, {}});
    for (int const parts : {2, 7, 40}) {
      auto const joined = join_slices(path, parts, frame);
      EXPECT_EQ(joined.positions, whole.positions) << path;
      EXPECT_EQ(joined.types, whole.types) << path;
      EXPECT_EQ(joined.ids, whole.ids) << path;
    }
  }
}

TEST(Slices, AreNearlyEqualAndMustExist) {
  Folder const folder;
  io::write_h5md(folder.path("in.h5md"), {gas(triclinic(), 30)});
  EXPECT_EQ(io::read_slice(folder.path("in.h5md"), {0, 4}).positions.size(), 7U);
  EXPECT_EQ(io::read_slice(folder.path("in.h5md"), {3, 4}).positions.size(), 8U);
  EXPECT_TRUE(refuses(
      [&] {
        return io::read_slice(folder.path("in.h5md"), {4, 4});
      },
      "no slice 4 of 4"));
  EXPECT_TRUE(refuses(
      [&] {
        return io::read_slice(folder.path("in.h5md"), {0, 0});
      },
      "no slice 0 of 0"));
}

}  // namespace
}  // namespace plesio::test
