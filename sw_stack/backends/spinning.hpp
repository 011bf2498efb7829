#pragma once

#include "sw_stack/backends/registry.hpp"
#include "sw_stack/kernel/per_thread.hpp"

namespace subutai::guest {

inline constexpr Address no_node = 0;

/// What the objects of one spinning back end share: how to spin, and each thread's spare nodes.
class Spinning {
 public:
  Spinning(Backends& backends, std::string_view backend)
      : name(backend),
        params(backends.params().locks),
        clock(backends.kernel().machine().clock),
        kernel(backends.kernel()),
        call_cycles_(backends.params().costs_of(backend).library_call_cycles),
        spare_nodes_(kernel.thread_count()) {}

  std::string_view name;
  const LockParams& params;
  Clock clock;
  Kernel& kernel;

  void enter(Thread& self) const { self.execute(call_cycles_); }
  Address new_line() const { return kernel.heap().allocate_lines(); }

  /// Whether it gave the core to another thread, as `locks.yield_while_spinning` asks.
  bool yielded(Thread& self) const {
    if (!params.yield_while_spinning || !self.scheduler().has_other_runnable()) return false;
    kernel.yield(self);
    return true;
  }

  /// Loads the word until it differs from `value` or the deadline has come, and returns it.
  Word spin_while(Thread& self, Address word, Word value, Cycles deadline = never) const {
    for (;;) {
      if (const Word seen = self.load(word); seen != value || self.now() >= deadline) return seen;
      if (!yielded(self)) self.await_line(deadline);
    }
  }

  /// A node is a line of its own.
  Address take_node(Thread& self) {
    std::vector<Address>& spares = spare_nodes_[self];
    if (spares.empty()) return new_line();
    const Address node = spares.back();
    spares.pop_back();
    return node;
  }
  void keep_node(Thread& self, Address node) { spare_nodes_[self].push_back(node); }

 private:
  Cycles call_cycles_;
  PerThread<std::vector<Address>> spare_nodes_;
};

template <class Kind>
class SpinningObject : public Kind {
 public:
  explicit SpinningObject(Spinning& library) : library_(library) {}
  ObjectHome home() const override { return {library_.name}; }

 protected:
  Spinning& library_;
};

/// A back end that has a mutex of its own, and takes the rest from `futex`.
template <class Lock>
class SpinningBackend final : public PartialBackend {
 public:
  SpinningBackend(Backends& backends, std::string_view name)
      : PartialBackend(backends.software()), library_(backends, name) {}

  std::unique_ptr<Mutex> make_mutex(const ObjectSpec& spec) override {
    if (std::is_base_of_v<DelegatingMutex, Lock> && spec.hints.sections != SectionShape::Plain)
      return PartialBackend::make_mutex(spec);
    return std::make_unique<Lock>(library_);
  }

 private:
  Spinning library_;
};

/// For a row of the table of back ends.
template <class Lock>
std::unique_ptr<Backend> make_lock_backend(Backends& backends, std::string_view name) {
  return std::make_unique<SpinningBackend<Lock>>(backends, name);
}

/// The barrier that `locks.barrier` names, other than the futex's own.
std::unique_ptr<Barrier> make_spinning_barrier(Spinning& library, const ObjectSpec& spec);

}  // namespace subutai::guest
