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
        memory(backends.memory()),
        call_cycles_(backends.params().costs_of(backend).library_call_cycles),
        spare_nodes_(kernel.thread_count()) {}

  std::string_view name;
  const LockParams& params;
  Clock clock;
  Kernel& kernel;
  ObjectMemory& memory;

  void enter(Thread& self) const { self.execute(call_cycles_); }
  Address new_line() const { return memory.take_line(); }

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
    std::vector<Address>& spares = spare_nodes_[self].empty() ? common_nodes_ : spare_nodes_[self];
    if (spares.empty()) return new_line();
    const Address node = spares.back();
    spares.pop_back();
    return node;
  }
  /// Nodes may flow from one thread to another for ever, so what one has too many of goes to all.
  void keep_node(Thread& self, Address node) {
    std::vector<Address>& own = spare_nodes_[self];
    (own.size() < max_spare_nodes ? own : common_nodes_).push_back(node);
  }

 private:
  static constexpr std::size_t max_spare_nodes = 4096;

  Cycles call_cycles_;
  PerThread<std::vector<Address>> spare_nodes_;
  std::vector<Address> common_nodes_;
};

template <class Kind>
class SpinningObject : public Kind {
 public:
  explicit SpinningObject(Spinning& library) : library_(library) {}
  ObjectHome home() const override { return {library_.name}; }

 protected:
  Spinning& library_;
};

/// A mutex of one word, which lies in the program's own object if there is one.
class WordLock : public SpinningObject<Mutex> {
 public:
  WordLock(Spinning& library, const ObjectSpec& spec)
      : SpinningObject(library), word_(library.memory.take_word(spec)) {}

  void dispose(Thread& self) override { library_.memory.give_back(self, word_); }

 protected:
  Address word_;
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
    if constexpr (std::is_base_of_v<WordLock, Lock>) {
      return std::make_unique<Lock>(library_, spec);
    } else {
      return std::make_unique<Lock>(library_);
    }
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
