#include "models/memory/store_buffer.hpp"

namespace subutai::models {

bool StoreBuffer::start(MemoryAccess& access) {
  if (!must_wait(access)) return admit(access);
  waiting_ = &access;
  return false;
}

bool StoreBuffer::has_store_to(Address address) const {
  return std::ranges::any_of(stores_, [=](const MemoryAccess& store) {
    return line_of(store.address) == line_of(address);
  });
}

// A program's store needs only the line. The library's have values, which must stay in order.
bool StoreBuffer::merges(const MemoryAccess& access) const {
  return access.kind == AccessKind::Write && has_store_to(access.address);
}

bool StoreBuffer::must_wait(const MemoryAccess& access) const {
  if (is_plain_store(access.kind)) return stores_.full() && !merges(access);
  return access.kind == AccessKind::Load ? has_store_to(access.address) : !stores_.empty();
}

bool StoreBuffer::admit(MemoryAccess& access) {
  if (access.kind == AccessKind::Fence || merges(access)) return true;
  if (!is_plain_store(access.kind)) return cache_.start(access);
  stores_.push_back({.kind = access.kind,
                     .address = access.address,
                     .operand = access.operand,
                     .effect = access.effect,
                     .listener = this});
  if (!draining_) drain();
  return true;
}

void StoreBuffer::drain() {
  while (!stores_.empty() && cache_.start(stores_.front())) stores_.pop_front();
  draining_ = !stores_.empty();
}

// The store leaves at once, so that no later one merges into it after it has taken effect.
void StoreBuffer::miss_served() {
  stores_.pop_front();
  wheel_.schedule_in(next_store_, 0);
}

void StoreBuffer::go_on() {
  drain();
  if (waiting_ == nullptr || must_wait(*waiting_)) return;
  if (admit(*std::exchange(waiting_, nullptr))) core_.miss_served();
}

}  // namespace subutai::models
