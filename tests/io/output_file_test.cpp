#include "io/output_file.hpp"

#include <gtest/gtest.h>

#include "tests/support/scratch.hpp"

namespace subutai::io {
namespace {

TEST(OutputFile, ReplacesTheOldFileOnlyOnCommit) {
  const test::Scratch scratch;
  const auto path = scratch.write("out", "old");
  OutputFile file(path);
  file.stream() << "new" << std::flush;
  EXPECT_EQ(test::read_file(path), "old");
  file.commit();
  EXPECT_EQ(test::read_file(path), "new");
}

TEST(OutputFile, LeavesNothingWhenAbandonedOrInterrupted) {
  const test::Scratch scratch;
  OutputFile(scratch / "abandoned").stream() << "half";
  const OutputFile interrupted(scratch / "interrupted");
  OutputFile::discard_drafts();
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
}

TEST(OutputFile, ReportsAMissingFolderAtOnceAndAFullDiskOnCommit) {
  const test::Scratch scratch;
  EXPECT_THROW(OutputFile(scratch / "missing/out"), InputError);
  OutputFile full("/dev/full");
  full.stream() << "lost";
  EXPECT_THROW(full.commit(), Failure);
}

}  // namespace
}  // namespace subutai::io
