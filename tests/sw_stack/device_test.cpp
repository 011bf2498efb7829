// The manual's example of a new device.

#include <gmock/gmock.h>

#include <numeric>
#include <optional>

#include "examples/extending/ticket_dispenser.hpp"
#include "tests/sw_stack/scripted_workload.hpp"

namespace subutai::test {
namespace {

platform::Config chip_with_dispenser(const Settings& settings = {}) {
  platform::Config config = small_chip(settings);
  config.devices.push_back({"tickets", example::make_ticket_dispenser});
  return config;
}

TEST(Device, GivesEachTicketOnceBesideTheSyncUnits) {
  std::optional<example::TicketDriver> driver;
  const auto main = [&](Script& script, guest::Thread& self) {
    driver.emplace(script.kernel());
    guest::SyncObject& barrier = script.make(guest::ObjectKind::Barrier, "round", 6);
    Script::Body work = [&script, &driver, &barrier](guest::Thread& thread) {
      for (int round = 0; round < 5; ++round) {
        const std::uint64_t ticket = driver->take_ticket(thread);
        script.fact("tickets").push_back(ticket);
        script.pthreads().barrier_wait(thread, barrier);
      }
    };
    for (int thread = 0; thread < 6; ++thread) script.spawn(self, work);
  };
  const Json results = run_scripts_on(chip_with_dispenser(), {main});

  std::vector<int> all(30);
  std::iota(all.begin(), all.end(), 0);
  EXPECT_THAT(results["facts"]["tickets"].get<std::vector<int>>(),
              testing::UnorderedElementsAreArray(all));
  EXPECT_EQ(results["objects"][0]["backend"], "subutai");
}

TEST(Device, AnswersItsOwnTileAfterItsServiceTime) {
  std::optional<example::TicketDriver> driver;
  const auto main = [&](Script& script, guest::Thread& self) {
    driver.emplace(script.kernel()).take_ticket(self);
    script.fact("end") = self.now();
  };
  EXPECT_EQ(run_scripts_on(chip_with_dispenser({"sync.backend=ideal"}), {main})["facts"]["end"], 4);
}

TEST(Device, IsNamedInTheErrorIfTheChipLacksIt) {
  const auto main = [](Script& script, guest::Thread& /*self*/) {
    const example::TicketDriver driver(script.kernel());
  };
  EXPECT_THAT([&] { run_scripts({main}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("no device 'tickets'")));
}

}  // namespace
}  // namespace subutai::test
