#include <gmock/gmock.h>

#include "sw_stack/backends/table.hpp"
#include "tests/support/platform.hpp"

namespace subutai::test {
namespace {

/// Thread 0 does `in_section` under the mutex, and eight threads wait for `go`.
std::string gate(const std::string& in_section = "add go 1\ncond_broadcast c",
                 const std::string& before = "read 0") {
  return fmt::format(
      "thread 0\n{}\ncompute 200000\nlock m\n{}\nunlock m\nthread 1-8\nlock m\ncond_wait c m until "
      "go >= 1\nunlock m\n",
      before, in_section);
}

Json verdict_on(const std::string& events, const char* setting = "sync.convert_conditions=true") {
  return simulate(events, {setting})["neoconditions"][0];
}

TEST(Neocondition, TakesNoMutexOnAnyBackend) {
  for (const std::string_view backend : guest::backend_names()) {
    const Json results =
        simulate(gate(), {fmt::format("sync.backend={}", backend), R"(sync.neoconditions=["c"])"});
    EXPECT_EQ(object_of(results, "m")["uses"], 0) << backend;
    EXPECT_EQ(object_of(results, "c")["contended_uses"], 8) << backend;
    EXPECT_GE(thread_of(results, 8)["total_ns"], 200'000);
  }
}

TEST(Neocondition, IsChosenAutomaticallyOnlyOnEvidence) {
  EXPECT_EQ(verdict_on(gate())["mutex_dropped"], true);
  const std::vector<std::pair<std::string, std::string>> cases = {
      {gate("add go 1\ncond_broadcast c", "yield"), "no memory accesses"},
      {gate("write 64\nadd go 1\ncond_broadcast c"), "other memory"},
      {gate("add other 1\nadd go 1\ncond_broadcast c"), "another variable"},
      {gate("add go -1\nadd go 2\ncond_broadcast c"), "lowered"},
      {gate("cond_broadcast c\nadd go 1"), "signals before"},
      {gate("lock n\nunlock n\nadd go 1\ncond_broadcast c"), "other calls"},
      {"thread 0\nread 0\ncond_signal c", "nobody waits"},
  };
  for (const auto& [events, reason] : cases) {
    const Json verdict = verdict_on(events);
    EXPECT_EQ(verdict["converted"], false) << reason;
    EXPECT_THAT(verdict["reason"].get<std::string>(), testing::HasSubstr(reason));
  }
}

TEST(Neocondition, ANamedOneKeepsAMutexThatIsNeeded) {
  const char* named = R"(sync.neoconditions=["c"])";
  for (const std::string& events :
       {gate("cond_broadcast c\ncompute 90000\nadd go 1"),
        gate() + "thread 9\nlock m\ncond_wait d m until go >= 0\nunlock m"}) {
    const Json verdict = verdict_on(events, named);
    EXPECT_EQ(verdict["converted"], true);
    EXPECT_EQ(verdict["mutex_dropped"], false);
  }
  EXPECT_EQ(verdict_on(gate("add go 1\ncond_broadcast c", "yield"), named)["mutex_dropped"], true);
}

TEST(Neocondition, MustNameACondition) {
  EXPECT_THAT(error_of([] { simulate(gate(), {R"(sync.neoconditions=["m"])"}); }),
              testing::HasSubstr("no trace has a condition 'm'"));
}

}  // namespace
}  // namespace subutai::test
