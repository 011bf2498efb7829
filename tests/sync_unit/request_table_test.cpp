#include "sync_unit/request_table.hpp"

#include <gmock/gmock.h>

#include "sim/errors.hpp"
#include "sync_unit/state_machine.hpp"

namespace subutai::sync_unit {
namespace {

class RequestTable : public testing::Test {
 protected:
  Service send(MessageType type, ObjectId id = {}, std::uint32_t value = 0) {
    return machine.serve({type, {}, id, requester(ThreadId{threads++}, {}), value});
  }

  StateMachine machine{{}, {}, Layout({}, 1)};
  std::uint32_t threads = 0;
};

// A driver waits for a reply exactly when the row says that one comes.
TEST_F(RequestTable, ARequestWithAStaleIdIsAnsweredOnlyIfItsCallerWaits) {
  const ObjectId stale = send(MessageType::AllocateMutex).replies.front().message.id;
  send(MessageType::Free, stale);
  std::vector<std::string_view> unanswered;
  for (const RequestRow& row : request_table) {
    if (row.target != Target::Entry) continue;
    const Service service = send(row.type, stale);
    EXPECT_EQ(service.accesses, 0U) << row.name;
    if (service.replies.empty()) unanswered.push_back(row.name);
    for (const TimedReply& reply : service.replies)
      EXPECT_EQ(reply.message.type, MessageType::StaleId) << row.name;
  }
  EXPECT_THAT(unanswered, testing::ElementsAre("free", "unlock", "signal", "broadcast",
                                               "neo_signal", "neo_broadcast", "start_location",
                                               "release_handle", "cancel", "revoke"));
}

TEST_F(RequestTable, AReplyIsNoRequest) { EXPECT_THROW(send(MessageType::Granted), Failure); }

// 4 cycles to enter, 2 for each access, 1 to reply and 1 to leave.
TEST_F(RequestTable, TryLockTakesTheTimeOfItsAccesses) {
  const ObjectId mutex = send(MessageType::AllocateMutex).replies.front().message.id;
  EXPECT_EQ(send(MessageType::TryLock, mutex).busy_cycles, 4U + 2 * 2 + 1 + 1);
  EXPECT_EQ(send(MessageType::TryLock, mutex).busy_cycles, 4U + 2 + 1 + 1);
}

}  // namespace
}  // namespace subutai::sync_unit
