// A file that ends too soon gives each frame that it has whole, and no other.

#include "harness/errors.hpp"
#include "harness/texts.hpp"

namespace plesio::test {
namespace {

std::string dump_frame(int n) {
  return "ITEM: TIMESTEP\n" + std::to_string(n) +
         "\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS pp pp pp\n0 5\n0 6\n0 7\nITEM: ATOMS id "
         "type x y z\n1 1 0 0 0\n2 1 1 1 1." +
         std::to_string(n) + "25\n";
}

std::string vector_frame(int n) {
  return "2\n\nH 0 0 0\nH 1 1 1." + std::to_string(n) +
         "25\nVEC1 5 0 0\nVEC2 0 6 0\nVEC3 0 0 7.0\n";
}

/// A gzipped file that stops after `text`, as one does whose writer has flushed it and died.
std::string stopped(std::string const& text) {
  Folder const folder;
  gzFile file = gzopen(folder.path("packed").c_str(), "wb");
  gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
  gzflush(file, Z_SYNC_FLUSH);
  std::string packed = contents_of(folder.path("packed"));
  gzclose(file);
  return packed;
}

/// Whether frame 1 can be read. If so, it must be right.
bool has_second_frame(std::string const& file) try {
  io::Snapshot const frame = read_text(file, {1, {}});
  EXPECT_EQ(frame.positions, (std::vector<Vector>{{0, 0, 0}, {1, 1, 1.125}}));
  EXPECT_EQ(frame.box.vector(2), (Vector{0, 0, 7}));
  return true;
} catch (InvalidInput const&) {
  return false;
}

TEST(StoppedRun, HasItsWholeFramesWhereverItIsCut) {
  for (auto* const frame : {dump_frame, vector_frame}) {
    std::string const text = frame(0) + frame(1) + frame(2);
    std::size_t const whole = 2 * frame(0).size();
    for (std::size_t size = 1; size < text.size(); ++size) {
      std::string const part = text.substr(0, size);
      SCOPED_TRACE(part);
      EXPECT_EQ(has_second_frame(stopped(part)), size >= whole);
      EXPECT_EQ(has_second_frame(part + std::string(9, '\0')), size >= whole);
      // Nothing tells that a plain XYZ file lacks its last lines.
      if (frame == dump_frame || size >= whole) {
        EXPECT_EQ(has_second_frame(part), size >= whole);
      }
    }
  }
}

TEST(StoppedRun, IsRefusedOnceItsWholeFramesAreRead) {
  Folder const folder;
  int frames = 0;
  auto const file = folder.file("dump.gz", stopped(dump_frame(0) + dump_frame(1)));
  EXPECT_TRUE(refuses([&] { io::for_each_frame(file, {}, [&](auto const&, double) { ++frames; }); },
                      "cut off"));
  EXPECT_EQ(frames, 2);
}

}  // namespace
}  // namespace plesio::test
