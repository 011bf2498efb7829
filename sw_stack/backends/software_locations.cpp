// Ordered read-write locks in memory. Each handle sleeps on a semaphore of its own: with one for a
// whole slot, a fast reader could take a slow one's permit, and the slow one would miss a version.

#include "sw_stack/backends/registry.hpp"

namespace subutai::guest {
namespace {

class SoftwareLocation : public Location {
 public:
  SoftwareLocation(Backend& futex, Heap& heap, const ObjectSpec& spec)
      : rotation_(*spec.rotation), line_(heap.allocate_lines()) {
    for (Seat seat = 0; seat < rotation_.handles.size(); ++seat) {
      permits_.push_back(futex.make_semaphore(
          {spec.name, ObjectKind::Semaphore, seat < rotation_.slots.front().size ? 1U : 0U}));
    }
  }

  void acquire(Thread& self, Seat seat) override { permits_[seat]->wait(self, {}); }

 protected:
  const Rotation& rotation_;
  Address line_;
  std::vector<std::unique_ptr<Semaphore>> permits_;
};

/// A cursor on a fixed ring. Only the last of a slot to release moves it, so it needs no lock.
class RingLocation final : public SoftwareLocation {
 public:
  using SoftwareLocation::SoftwareLocation;

  ObjectHome home() const override { return {"ring"}; }

  void release(Thread& self) override {
    const Word turn = self.load(cursor());
    if (const std::size_t members = rotation_.members(turn).size(); members > 1) {
      if (self.fetch_and_add(releases(), 1) + 1 < members) return;
      self.store(releases(), 0);
    }
    const Word next = rotation_.after(turn);
    self.store(cursor(), next);
    for (const Seat seat : rotation_.members(next)) permits_[seat]->post(self);
  }

 private:
  Address cursor() const { return field(line_, 0); }
  Address releases() const { return field(line_, 1); }
};

/// A linked list of requests under a mutex. A served request's node is freed, and a new one
/// allocated.
class QueueLocation final : public SoftwareLocation {
 public:
  QueueLocation(Backend& futex, Heap& heap, const ObjectSpec& spec, Cycles call_cycles)
      : SoftwareLocation(futex, heap, spec),
        heap_(heap),
        mutex_(futex.make_mutex(spec)),
        call_cycles_(call_cycles) {}

  ObjectHome home() const override { return {"queue"}; }

  void release(Thread& self) override {
    mutex_->lock(self);
    const Word turn = self.load(current_turn());
    const Word released = self.load(releases()) + 1;
    const bool last = released == rotation_.members(turn).size();
    self.store(releases(), last ? 0 : released);
    if (last) grant_next(self, turn);
    mutex_->unlock(self);
  }

 private:
  static constexpr unsigned node_seat = 0, node_next = 1;
  Address head() const { return field(line_, 0); }
  Address tail() const { return field(line_, 1); }
  Address releases() const { return field(line_, 2); }
  Address current_turn() const { return field(line_, 3); }
  Address free_nodes() const { return field(line_, 4); }

  void grant_next(Thread& self, Word turn) {
    // The queue is built when the first turn ends, since nothing needs it earlier.
    for (Word later = 1; turn == 0 && later < rotation_.slots.size(); ++later)
      queue_up(self, later);
    queue_up(self, turn + rotation_.slots.size());
    const Word next = rotation_.after(turn);
    self.store(current_turn(), next);
    for (std::size_t left = rotation_.members(next).size(); left > 0; --left) {
      const Address node = self.load(head());
      const Word seat = self.load(field(node, node_seat));
      self.store(head(), self.load(field(node, node_next)));
      self.execute(call_cycles_);
      self.store(field(node, node_next), self.swap(free_nodes(), node));
      permits_[seat]->post(self);
    }
  }

  void queue_up(Thread& self, Word turn) {
    for (const Seat seat : rotation_.members(turn)) {
      const Address node = allocate_node(self);
      self.store(field(node, node_seat), seat);
      self.store(field(node, node_next), 0);
      const Address last = self.swap(tail(), node);
      self.store(self.load(head()) == 0 ? head() : field(last, node_next), node);
    }
  }

  Address allocate_node(Thread& self) {
    self.execute(call_cycles_);
    const Address node = self.load(free_nodes());
    if (node == 0) return heap_.allocate_lines();
    self.store(free_nodes(), self.load(field(node, node_next)));
    return node;
  }

  Heap& heap_;
  std::unique_ptr<Mutex> mutex_;
  Cycles call_cycles_;
};

}  // namespace

std::unique_ptr<Location> make_software_location(Backends& backends, const ObjectSpec& spec) {
  Backend& futex = backends.software();
  Heap& heap = backends.kernel().heap();
  if (backends.params().orwl != OrwlKind::Queue)
    return std::make_unique<RingLocation>(futex, heap, spec);
  return std::make_unique<QueueLocation>(futex, heap, spec,
                                         backends.software_costs().library_call_cycles);
}

}  // namespace subutai::guest
