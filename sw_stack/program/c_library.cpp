#include "sw_stack/program/c_library.hpp"

namespace subutai::guest {
namespace {

namespace abi = riscv::abi;

/// Null if the thread has ended. A thread's descriptor lies just below its thread pointer.
Task* task_with_handle(LinuxProcess& running, Address handle) {
  for (Task& task : running.tasks()) {
    const bool ended = task.thread().state() == Thread::State::Finished;
    if (!ended && task.hart().registers.x[abi::tp] - handle < riscv::page_bytes) return &task;
  }
  return nullptr;
}

}  // namespace

bool is_glibc(const Module& module) {
  if (module.file.is_static()) return module.address_of("__libc_setup_tls") != 0;
  return module.file.soname() == "libc.so.6" && module.address_of("pthread_create") != 0;
}

void CLibrary::add(const Module& glibc) {
  if (write_ != 0) return;  // A second copy, as `dlmopen` loads it.
  write_ = glibc.address_of("__write");
  errno_location_ = glibc.address_of("__errno_location");
  if (glibc.file.is_static()) errno_offset_ = glibc.file.thread_local_offset("errno");
  cancel_state_layout_ = glibc.address_of("_thread_db_pthread_cancelhandling");
  if (const Address entry = glibc.address_of("pthread_cancel"); entry != 0)
    hooks_.watch(entry, [this](Task& task) { enter_pthread_cancel(task); });
}

bool CLibrary::owns(Address object) const {
  const Module* module = symbols_.module_at(object);
  if (module == nullptr) return false;
  if (!module->file.is_static())
    return module->name == "libc" || module->name.starts_with("ld-linux");
  const std::string_view name = symbols_.symbol_at(object).value_or(Module::Symbol{}).name;
  return name.starts_with("_dl_") || name.starts_with("_nl_") || name.starts_with("__libc_");
}

void CLibrary::fail(Task& task, int error) {
  riscv::Registers& registers = task.hart().registers;
  const auto finish = [this, error](Task& caller) {
    auto& x = caller.hart().registers.x;
    caller.memory().put<std::int32_t>(x[abi::tp] + errno_offset_.value(), error);
    x[abi::a0] = ~std::uint64_t{0};
  };
  if (errno_offset_) {
    registers.pc = registers.x[abi::ra];
    return finish(task);
  }
  // Only the loader knows where it has put `errno`, so the first failure asks the library.
  registers.pc = errno_location_;
  hooks_.on_return(task, [this, finish](Task& caller, bool returned) {
    if (!returned) return;
    const auto& x = caller.hart().registers.x;
    errno_offset_ = x[abi::a0] - x[abi::tp];
    finish(caller);
  });
}

// Any cancellation point would do. Unlike pthread_testcancel, `write` is in every static program.
void CLibrary::cancel(Task& task) const {
  riscv::Registers& registers = task.hart().registers;
  registers.pc = write_;
  registers.x[abi::a0] = ~std::uint64_t{0};
  registers.x[abi::a2] = 0;
}

bool CLibrary::is_cancelled(Task& task) const {
  if (task.number() >= threads_.size() || cancel_state_layout_ == 0) return false;
  const Address handle = threads_[task.number()].handle;
  if (handle == 0) return false;
  // glibc tells debuggers where the state is, as three words: its size, a count and its offset.
  const auto offset = task.memory().get<std::uint32_t>(cancel_state_layout_ + 8);
  constexpr std::uint32_t disabled = 1, cancelled = 8, exiting = 16;
  const auto state = task.memory().get<std::uint32_t>(handle + offset);
  return (state & (disabled | cancelled | exiting)) == cancelled;
}

CLibrary::ThreadState& CLibrary::state_of(const Task& task) {
  if (task.number() >= threads_.size()) threads_.resize(task.number() + 1);
  return threads_[task.number()];
}

// glibc 2.36 signals only a thread that it knows to be waiting, which ours is not.
void CLibrary::enter_pthread_cancel(Task& task) {
  const Address handle = task.hart().registers.x[abi::a0];
  Task* target = task_with_handle(task.process(), handle);
  if (target == nullptr) return;
  state_of(*target).handle = handle;
  hooks_.on_return(task, [this, target](Task& caller, bool /*returned*/) {
    if (state_of(*target).waiting && is_cancelled(*target))
      caller.process().process().kernel().send_signal(caller.thread(), target->thread());
  });
}

}  // namespace subutai::guest
