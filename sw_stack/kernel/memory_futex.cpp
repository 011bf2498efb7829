#include "sw_stack/kernel/memory_futex.hpp"

#include "sim/random.hpp"

namespace subutai::guest {
namespace {

constexpr std::uint64_t buckets_per_core = 256;
constexpr Address null = 0;

// The words of a bucket, of a sleeper's node and of a core's node in a bucket's lock.
constexpr unsigned lock_tail = 0, first_sleeper = 1, last_sleeper = 2;
constexpr unsigned sleeper_word = 0, next_sleeper = 1;
constexpr unsigned lock_successor = 0, lock_granted = 1, lock_node_words = 2;

/// The word that points to whoever follows `sleeper`, or to the first if there is none.
Address link_after(Address sleeper, Address bucket) {
  return sleeper == null ? field(bucket, first_sleeper) : field(sleeper, next_sleeper);
}

void append_sleeper(Thread& self, Address bucket, Address node) {
  const Address last = self.swap(field(bucket, last_sleeper), node);
  self.store(link_after(last, bucket), node);
}

void unlink_sleeper(Thread& self, Address bucket, Address previous, Address next) {
  self.store(link_after(previous, bucket), next);
  if (next == null) self.store(field(bucket, last_sleeper), previous);
}

}  // namespace

MemoryFutex::MemoryFutex(Kernel& kernel, const Costs& costs)
    : Futex(costs.system_call_cycles),
      kernel_(kernel),
      costs_(costs),
      bucket_count_(buckets_per_core * kernel.core_count()),
      buckets_(kernel.heap().allocate_lines(bucket_count_)),
      lock_nodes_(kernel.heap().allocate_lines(kernel.core_count())),
      early_threads_(kernel.thread_count()),
      sleeper_nodes_(kernel.heap().allocate_lines(early_threads_)),
      sleepers_(early_threads_),
      to_wake_(kernel.core_count()) {}

Futex::Result MemoryFutex::sleep_on(Thread& self, Address key, std::uint32_t bits,
                                    const Unchanged& unchanged, WaitLimits limits) {
  const Address node = sleeper_node_of(self);
  sleepers_[self] = {key, bits};
  self.store(field(node, sleeper_word), key);
  self.store(field(node, next_sleeper), null);

  self.set_interrupts(false);
  const Address bucket = bucket_of(key);
  lock_bucket(self, bucket);
  const bool sleeps = unchanged();
  if (sleeps) append_sleeper(self, bucket, node);
  unlock_bucket(self, bucket);
  Result result = Result::ValueChanged;
  if (sleeps) {
    const WaitResult end = self.scheduler().block(WaitReason::Futex, limits);
    result = end == WaitResult::Woken ? Result::Woken : give_up(self, end);
  }
  self.set_interrupts(true);
  return result;
}

// Takes the thread's node out of its bucket. If it is gone, a waker has counted this thread and its
// IPI is on the way. The thread then waits for that, so that the wake-up is neither lost nor left
// to end a later wait.
Futex::Result MemoryFutex::give_up(Thread& self, WaitResult why) const {
  const Address own = sleeper_node_of(self);
  Address bucket = bucket_of(sleepers_[self].key);
  lock_bucket(self, bucket);
  while (bucket != bucket_of(sleepers_[self].key)) {  // It was requeued meanwhile.
    unlock_bucket(self, bucket);
    bucket = bucket_of(sleepers_[self].key);
    lock_bucket(self, bucket);
  }
  Address previous = null;
  Address node = self.load(field(bucket, first_sleeper));
  while (node != null && node != own)
    previous = std::exchange(node, self.load(field(node, next_sleeper)));
  if (node == own) unlink_sleeper(self, bucket, previous, self.load(field(own, next_sleeper)));
  unlock_bucket(self, bucket);
  if (node == own) return result_at_limit(why);
  self.scheduler().block(WaitReason::Futex);
  return Result::Woken;
}

std::size_t MemoryFutex::wake_on(Thread& self, Address key, std::uint32_t bits, std::size_t count) {
  self.set_interrupts(false);
  const Address bucket = bucket_of(key);
  lock_bucket(self, bucket);
  const std::vector<Thread*>& woken = take_sleepers(self, key, bits, count);
  unlock_bucket(self, bucket);

  // The IPIs go out after the unlock, so that the first threads to wake do not find the bucket
  // still locked.
  for (Thread* sleeper : woken) kernel_.wake(self, *sleeper, WaitReason::Futex, costs_);
  self.set_interrupts(true);
  return woken.size();
}

std::optional<std::size_t> MemoryFutex::requeue(Thread& self, Address key, std::size_t wakes,
                                                Address to, std::size_t moves,
                                                const Unchanged& unchanged) {
  self.set_interrupts(false);
  // Two buckets are locked in the order of their addresses, so that requeues cannot deadlock.
  const Address lower = std::min(bucket_of(key), bucket_of(to));
  const Address upper = std::max(bucket_of(key), bucket_of(to));
  lock_bucket(self, lower);
  if (upper != lower) lock_bucket(self, upper, 1);
  const bool goes_ahead = unchanged();
  const std::span taken = take_sleepers(self, key, any_bit, goes_ahead ? wakes + moves : 0);
  const std::span woken = taken.first(std::min(wakes, taken.size()));
  for (const Thread* moved : taken.subspan(woken.size())) {
    const Address node = sleeper_node_of(*moved);
    sleepers_[*moved].key = to;
    self.store(field(node, sleeper_word), to);
    self.store(field(node, next_sleeper), null);
    append_sleeper(self, bucket_of(to), node);
  }
  if (upper != lower) unlock_bucket(self, upper, 1);
  unlock_bucket(self, lower);
  for (Thread* sleeper : woken) kernel_.wake(self, *sleeper, WaitReason::Futex, costs_);
  self.set_interrupts(true);
  return goes_ahead ? std::optional(taken.size()) : std::nullopt;
}

// The key's bucket must be locked.
std::vector<Thread*>& MemoryFutex::take_sleepers(Thread& self, Address key, std::uint32_t bits,
                                                 std::size_t count) {
  std::vector<Thread*>& taken = to_wake_[index(self.core().tile())];
  taken.clear();
  const Address bucket = bucket_of(key);
  Address previous = null;
  for (Address node = self.load(field(bucket, first_sleeper));
       node != null && taken.size() < count;) {
    const bool matches = self.load(field(node, sleeper_word)) == key &&
                         (sleepers_[sleeper_at(node)].bits & bits) != 0;
    const Address next = self.load(field(node, next_sleeper));
    if (matches) {
      unlink_sleeper(self, bucket, previous, next);
      taken.push_back(&sleeper_at(node));
    } else {
      previous = node;
    }
    node = next;
  }
  return taken;
}

Address MemoryFutex::sleeper_node_of(const Thread& thread) const {
  const std::size_t id = index(thread.id());
  return (id < early_threads_ ? sleeper_nodes_ : Heap::late_thread_region) +
         id * models::line_bytes;
}

Thread& MemoryFutex::sleeper_at(Address node) const {
  const Address first = node < Heap::late_thread_region ? sleeper_nodes_ : Heap::late_thread_region;
  return kernel_.thread(static_cast<ThreadId>((node - first) / models::line_bytes));
}

Address MemoryFutex::bucket_of(Address key) const {
  return buckets_ + Random(key).below(bucket_count_) * models::line_bytes;
}

Address MemoryFutex::lock_node_of(const Thread& self, unsigned turn) const {
  return field(lock_nodes_ + index(self.core().tile()) * models::line_bytes,
               turn * lock_node_words);
}

// A bucket has a queue lock, as in Linux. Test-and-set would make the baseline unfairly slow.
void MemoryFutex::lock_bucket(Thread& self, Address bucket, unsigned turn) const {
  const Address node = lock_node_of(self, turn);
  self.store(field(node, lock_successor), null);
  self.store(field(node, lock_granted), 0);
  if (const Address predecessor = self.swap(field(bucket, lock_tail), node); predecessor != null) {
    self.store(field(predecessor, lock_successor), node);
    self.spin_while(field(node, lock_granted), 0);
  }
}

void MemoryFutex::unlock_bucket(Thread& self, Address bucket, unsigned turn) const {
  const Address node = lock_node_of(self, turn);
  Address successor = self.load(field(node, lock_successor));
  if (successor == null) {
    if (self.compare_and_swap(field(bucket, lock_tail), node, null) == node) return;
    successor = self.spin_while(field(node, lock_successor), null);
  }
  self.store(field(successor, lock_granted), 1);
}

}  // namespace subutai::guest
