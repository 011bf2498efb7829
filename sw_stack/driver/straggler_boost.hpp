#pragma once

#include <algorithm>
#include <array>

#include "sw_stack/driver/listener.hpp"
#include "sw_stack/kernel/per_thread.hpp"

namespace subutai::guest {

/// The kernel's half of the straggler hints. A hint names only a barrier, so the core raises the
/// priority of each runnable thread that has lately waited there, until it passes a barrier again.
class StragglerBoost final : public DriverListener {
 public:
  explicit StragglerBoost(Kernel& kernel) : recent_barriers_(kernel.thread_count()) {}

  void sent(Thread& self, const UnitRequest& request) override {
    if (request.answer() != sync_unit::Answer::OnRelease || uses(self, request.id)) return;
    auto& recent = recent_barriers_[self];
    std::shift_right(recent.begin(), recent.end(), 1);
    recent.front() = request.id;
  }

  void resumed(Thread& self, const UnitRequest& request) override {
    if (request.answer() == sync_unit::Answer::OnRelease) self.claims.drop(Priority::Straggler);
  }

  void noticed(const Delivery& notice) override {
    if (notice.message.type != sync_unit::MessageType::StragglerHint) return;
    notice.scheduler.for_each_runnable([&](Thread& thread) {
      if (uses(thread, notice.message.id))
        notice.scheduler.raise_claim(thread, Priority::Straggler);
    });
  }

 private:
  bool uses(const Thread& thread, sync_unit::ObjectId barrier) {
    return std::ranges::count(recent_barriers_[thread], barrier) > 0;
  }

  PerThread<std::array<sync_unit::ObjectId, 4>> recent_barriers_;
};

}  // namespace subutai::guest
