#include "sw_stack/linux/files/sleepers.hpp"

#include <vector>

#include "sw_stack/linux/files/abi.hpp"
#include "sw_stack/linux/task.hpp"

namespace subutai::guest::vfs {

class Sleepers::Registration {
 public:
  Registration(std::shared_ptr<std::list<Sleeper>> list, const Sleeper& sleeper)
      : list_(std::move(list)), entry_(list_->insert(list_->end(), sleeper)) {}
  Registration(const Registration&) = delete;
  Registration& operator=(const Registration&) = delete;
  ~Registration() { list_->erase(entry_); }

 private:
  std::shared_ptr<std::list<Sleeper>> list_;
  std::list<Sleeper>::iterator entry_;
};

bool Sleepers::wait_until(Task& task, std::string_view what, const std::function<bool()>& ready,
                          Cycles deadline) {
  if (ready()) return true;
  wake_ready(task);  // A long write has filled the pipe, and its reader must make room.
  while (!ready()) {
    if (task.thread().now() >= deadline) return false;
    const Registration registration(sleepers_, {&task, &ready});
    if (task.block(what, deadline) == WaitResult::Interrupted) require(ready(), EINTR);
  }
  return true;
}

void Sleepers::wake_ready(Task& waker) {
  // Waking takes time, in which the list may change, so they are all chosen first.
  std::vector<Task*> chosen;
  for (Sleeper& sleeper : *sleepers_) {
    if (sleeper.woken || !(*sleeper.ready)()) continue;
    sleeper.woken = true;
    chosen.push_back(sleeper.task);
  }
  for (Task* task : chosen) waker.wake(*task);
}

}  // namespace subutai::guest::vfs
