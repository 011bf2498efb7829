#include "tests/programs/harness.hpp"

namespace subutai::test {
namespace {

TEST(Harness, PassesEachWordAsItIs) {
  EXPECT_EQ(emulate({guest("hello"), "it's", "$two words"}).out, "hello\nit's\n$two words\n");
}

TEST(Start, AStaticProgramGetsItsArguments) {
  expect_same_as_qemu({guest("static_hello"), "one", "", "two words"});
}

TEST(Start, ADynamicProgramGetsItsArguments) {
  expect_same_as_qemu({guest("hello"), "--set", "-"});
}

}  // namespace
}  // namespace subutai::test
