// The parts of the L1 cache that the default chip lacks: a private L2, a prefetcher and far
// atomics.

#include "models/memory/l1_cache.hpp"

namespace subutai::models {

void L1Cache::bring_into_l1(Line& line) {
  // The way that the line had last time would come back to life with it, so it is taken first.
  const auto preference = [&line](const InnerWay& way) {
    return std::pair(way.line != &line, way.present() ? way.line->latest_use() : 0);
  };
  InnerWay& way = *std::ranges::min_element(inner_->set_of(line.address), {}, preference);
  if (way.present()) {
    way.line->outside_l1 = true;
    if (way.line->entry != nullptr) hit_table_->remove(*way.line->entry);
  }
  way = {line.address, &line};
  line.outside_l1 = false;
}

// It stops at the end of the page, since the next physical page may belong to anything.
void L1Cache::prefetch_after(Address line) {
  constexpr Address page_bytes = 4096;
  const auto is_prefetch = [](const Miss& miss) {
    return miss.line != no_line && miss.access == nullptr;
  };
  for (std::uint32_t ahead = 1; ahead <= prefetch_lines_; ++ahead) {
    const Address next = line + ahead * line_bytes;
    if (next % page_bytes == 0 || std::ranges::count_if(misses_, is_prefetch) == prefetch_lines_)
      return;
    if (array_.find(next) != nullptr || find_line(std::span(write_back_buffer_), next) != nullptr)
      continue;
    // The core may be about to spin on the line that it has just used.
    if (Line* victim = victim_in(array_.set_of(next));
        victim != nullptr && victim != array_.find(line)) {
      ++stats_.prefetches;
      begin_miss(next, nullptr);
      replace(*victim, next, L1Protocol::Event::Load);
    }
  }
}

// `line` is a shared copy, or null.
bool L1Cache::goes_far(const MemoryAccess& access, const Line* line) const {
  return (is_atomic_on_word(access.kind) || access.kind == AccessKind::Atomic) &&
         (line == nullptr || atomic_placement_ == AtomicPlacement::UniqueNear);
}

// A far atomic changes no state here. The home invalidates a shared copy like any other.
void L1Cache::begin_far_atomic(MemoryAccess& access) {
  ++stats_.far_atomics;
  Message request{
      .type = MessageType::Atomic, .requester = node(), .line = line_of(access.address)};
  request.carry(access);
  request.send(port_, home_of(request.line), private_l2_cycles_);
}

void L1Cache::end_far_atomic(const Message& reply) {
  reply.carried().mesh_cycles = reply.mesh_cycles;
  listener_->miss_served();
  listener_->line_lost(reply.line);
}

}  // namespace subutai::models
