#include "models/memory/l1_cache.hpp"

#include <algorithm>
#include <utility>

namespace subutai::models {
namespace {

/// Stands in for a message in the transitions that the core causes.
constexpr Message from_core{};

bool holds_data(const noc::Port& port) { return port.node().endpoint == noc::Endpoint::L1Data; }

bool has_private_l2(const noc::Port& port, const MemoryParams& params) {
  return holds_data(port) && params.private_l2.size_kib > 0;
}

}  // namespace

L1Cache::L1Cache(noc::Port& port, Wheel& wheel, const MemoryParams& params,
                 std::uint32_t tile_count)
    : port_(port),
      wheel_(wheel),
      tile_count_(tile_count),
      private_l2_cycles_(has_private_l2(port, params) ? params.private_l2.hit_cycles : 0),
      reply_cycles_((holds_data(port) ? params.l1d : params.l1i).hit_cycles + private_l2_cycles_),
      prefetch_lines_(holds_data(port) ? params.prefetch_lines : 0),
      atomic_placement_(params.atomic_placement),
      array_(holds_data(port) ? params.coherent_data_cache() : params.l1i, 1),
      misses_(1 + (params.store_buffer_entries > 0 ? 1 : 0) + prefetch_lines_) {
  if (has_private_l2(port, params)) inner_.emplace(params.l1d, 1);
}

bool L1Cache::start(MemoryAccess& access) {
  if (held_line_ != no_line && access.listener == nullptr) release();
  access.extra_cycles = 0;
  if (!look_up(access)) {
    ++stats_.misses;
    return false;
  }
  if (access.extra_cycles == 0) {
    ++stats_.hits;
  } else {
    ++stats_.misses;
    ++stats_.private_l2_hits;
  }
  return true;
}

void L1Cache::receive(const noc::Packet& packet) {
  const Message message = Message::arriving(packet, wheel_.now());
  if (message.type == MessageType::AtomicDone) return end_far_atomic(message);
  handle(message);
}

HitTable& L1Cache::hit_table() {
  if (!hit_table_) {
    hit_table_ = std::make_unique<HitTable>(line_bytes);
    hit_table_->start_uses_at(array_.uses());
  }
  return *hit_table_;
}

bool L1Cache::enter(Address virtual_line, Address line, std::byte* host, bool is_store,
                    bool writable) {
  Line* way = array_.find(line);
  if (way == nullptr || way->is_awaited() || way->outside_l1 || way->prefetched) return false;
  if (is_store && !way->is_writable()) return false;
  if (is_store) way->state = table_.take(way->state, L1Protocol::Event::Store).next;
  hit_table_->insert(virtual_line, host, writable && way->state == State::Modified, way);
  return true;
}

void L1Cache::hold(Address line, Cycles until) {
  if (line != held_line_ || until <= wheel_.now()) release();
  held_line_ = line;
  held_until_ = until;
  if (held_demand_) wheel_.schedule_at(hold_ends_, until);
}

void L1Cache::release() {
  held_line_ = no_line;
  if (held_demand_) {
    wheel_.cancel(hold_ends_);
    handle(*std::exchange(held_demand_, std::nullopt));
  }
  retry_blocked();
}

bool L1Cache::preload(Address address, State state) {
  if (find_line(std::span(write_back_buffer_), address) != nullptr) return false;
  Line* line = array_.add_as_oldest(address);
  if (line == nullptr) return false;
  line->state = state;
  line->outside_l1 = inner_.has_value();
  store_.write(line->data, {});
  return true;
}

L1Cache::State L1Cache::state_of(Address address) const {
  const Line* line = find_line(array_.set_of(line_of(address)), line_of(address));
  return line != nullptr ? line->state : State::Invalid;
}

bool L1Cache::look_up(MemoryAccess& access) {
  const Address address = line_of(access.address);
  const bool loads = access.kind == AccessKind::Load;
  const auto event = loads ? L1Protocol::Event::Load : L1Protocol::Event::Store;
  const std::span<Line> set = array_.set_of(address);
  Line* line = CacheArray<Line>::find(set, address);
  // A line in the write-back buffer is requested again only after its PutAck. Otherwise the cache
  // could not tell whether a demand from the home bank is for the old copy or the new one.
  if (line != nullptr ? line->is_awaited()
                      : find_line(std::span(write_back_buffer_), address) != nullptr)
    return block(access);

  if (line != nullptr && (loads || line->is_writable())) {
    if (line->outside_l1) access.extra_cycles = private_l2_cycles_;
    const bool was_prefetched = line->prefetched;
    performing_ = &access;
    apply(*line, event, from_core);
    if (was_prefetched) prefetch_after(address);
    return true;
  }
  if (has_far_atomics() && goes_far(access, line)) {
    begin_far_atomic(access);
  } else if (line != nullptr) {
    begin_miss(address, &access);
    apply(*line, event, from_core);
  } else if (Line* victim = victim_in(set)) {
    begin_miss(address, &access);
    replace(*victim, address, event);
    if (prefetch_lines_ > 0) prefetch_after(address);
  } else {
    return block(access);
  }
  return false;
}

bool L1Cache::block(MemoryAccess& access) {
  blocked_.push_back(&access);
  return false;
}

void L1Cache::retry_blocked() {
  if (blocked_.empty()) return;
  for (MemoryAccess* access : std::exchange(blocked_, {})) {
    if (look_up(*access)) listener_of(*access).miss_served();
  }
}

// The victim is an empty way, or else the least recently used one that is neither awaited nor held.
L1Cache::Line* L1Cache::victim_in(std::span<Line> set) const {
  const auto recency = [this](const Line& way) -> std::uint64_t {
    if (!way.present()) return 0;
    return way.is_awaited() || way.address == held_line_ ? never : way.latest_use();
  };
  Line& way = *std::ranges::min_element(set, {}, recency);
  return recency(way) != never ? &way : nullptr;
}

L1Cache::Miss& L1Cache::miss_on(Address line) {
  const auto miss = std::ranges::find(misses_, line, &Miss::line);
  ensure(miss != misses_.end(), "an L1 cache has a register for each of its misses");
  return *miss;
}

void L1Cache::begin_miss(Address line, MemoryAccess* access) {
  Miss& miss = miss_on(no_line);
  miss.line = line;
  miss.access = access;
}

void L1Cache::replace(Line& way, Address address, L1Protocol::Event event) {
  revoke(way);
  Line* victim = way.present() ? &free_buffer_entry() : nullptr;
  if (victim != nullptr) {
    // The data goes with the victim, and the way takes over the room that the entry had.
    way.data = std::exchange(*victim, way).data;
  }
  way.address = address;
  way.state = State::Invalid;
  way.outside_l1 = inner_.has_value();
  way.prefetched = false;
  // The request goes first, so that it does not queue behind the victim's data.
  apply(way, event, from_core);
  if (victim != nullptr) {
    ++stats_.evictions;
    apply(*victim, L1Protocol::Event::Evict, from_core);
    listener_->line_lost(victim->address);
  }
}

L1Cache::Line& L1Cache::free_buffer_entry() {
  for (Line& entry : write_back_buffer_) {
    if (!entry.present()) return entry;
  }
  return write_back_buffer_.emplace_back();
}

void L1Cache::handle(const Message& message) {
  Line* line = array_.find(message.line);
  if (line == nullptr) line = find_line(std::span(write_back_buffer_), message.line);
  ensure(line != nullptr, "an L1 cache gets messages only about lines that it knows");
  if (message.is_demand()) {
    if (message.line == held_line_ && wheel_.now() < held_until_) {
      ensure(!held_demand_, "a held line gets at most one demand");
      held_demand_ = message;
      if (held_until_ != never) wheel_.schedule_at(hold_ends_, held_until_);
      return;
    }
    latest_contended_use_ = std::max(latest_contended_use_, line->latest_use());
    revoke(*line);
  } else if (message.type != MessageType::PutAck) {
    performing_ = miss_on(message.line).access;
  }
  apply(*line, classify(message), message);
}

// After a downgrade the core enters the line again, for loads only.
void L1Cache::revoke(Line& line) {
  if (line.entry != nullptr) hit_table_->remove(*line.entry);
  if (line.address == reserved_line_) reserved_line_ = no_line;
}

L1Protocol::Event L1Cache::classify(const Message& message) {
  using E = L1Protocol::Event;
  const auto count_acks = [&](int more) {
    return (miss_on(message.line).acks_missing += more) == 0;
  };
  switch (message.type) {
    case MessageType::Invalidate:
      return E::Invalidate;
    case MessageType::ForwardRead:
      return E::ForwardRead;
    case MessageType::ForwardWrite:
      return E::ForwardWrite;
    case MessageType::Recall:
      return E::Recall;
    case MessageType::DataShared:
      return E::DataShared;
    case MessageType::DataExclusive:
      return E::DataExclusive;
    case MessageType::DataModified:
      return count_acks(message.acks) ? E::DataModified : E::DataBeforeAcks;
    case MessageType::Grant:
      return count_acks(message.acks) ? E::Grant : E::GrantBeforeAcks;
    case MessageType::InvalidateAck:
      return count_acks(-1) ? E::LastAck : E::Ack;
    case MessageType::PutAck:
      return E::PutAck;
    default:
      throw Failure("internal error: an L1 cache got a message of type {}", index(message.type));
  }
}

void L1Cache::apply(Line& line, L1Protocol::Event event, const Message& cause) {
  table_.apply(*this, line, event, cause);
}

template <L1Protocol::Action Action>
[[gnu::always_inline]] inline void L1Cache::act(Line& line, const Message& cause) {
  using A = L1Protocol::Action;
  using M = MessageType;
  switch (Action) {
    case A::None:
      break;
    case A::Perform:
      perform(line, cause.mesh_cycles);
      break;
    case A::GetShared:
      request(M::GetShared, line);
      break;
    case A::GetModified:
      ensure(port_.node().endpoint == noc::Endpoint::L1Data, "an instruction cache only loads");
      request(M::GetModified, line);
      break;
    case A::PutClean:
      request(M::PutClean, line);
      break;
    case A::PutDirty:
      ++stats_.writebacks;
      request(M::PutDirty, line);
      break;
    case A::Fill:
      store_.write(line.data, cause.data);
      break;
    case A::Finish:
      finish_miss(cause);
      break;
    case A::Defer:
      ensure(!std::exchange(miss_on(cause.line).deferred, cause),
             "a miss defers one demand at most");
      break;
    case A::Retry:
      retry_blocked();
      break;
    case A::SendAck:
      cause.followed_by(M::InvalidateAck).send(port_, cause.requester, reply_cycles_);
      break;
    case A::SendShared:
      cause.followed_by(M::DataShared, store_.read(line.data))
          .send(port_, cause.requester, reply_cycles_);
      break;
    case A::SendModified:
      cause.followed_by(M::DataModified, store_.read(line.data))
          .send(port_, cause.requester, reply_cycles_);
      break;
    case A::ReportClean:
      cause.followed_by(M::OwnerClean).send(port_, home_of(line.address), reply_cycles_);
      break;
    case A::ReportDirty:
      cause.followed_by(M::OwnerDirty, store_.read(line.data))
          .send(port_, home_of(line.address), reply_cycles_);
      break;
    case A::Lose:
      ++stats_.invalidations;
      listener_->line_lost(line.address);
      break;
  }
}

void L1Cache::perform(Line& line, Cycles mesh_cycles) {
  if (hit_table_) {
    hit_table_->touch(line);
  } else {
    array_.touch(line);
  }
  line.prefetched = performing_ == nullptr;
  if (line.prefetched) return;
  MemoryAccess& access = *performing_;
  access.mesh_cycles = mesh_cycles;
  store_.apply(line.data, access);
  if (line.outside_l1) bring_into_l1(line);
  if (access.holds_line) hold(line.address, never);
}

void L1Cache::finish_miss(const Message& last_reply) {
  Miss& miss = miss_on(last_reply.line);
  if (last_reply.wants_confirmation)
    last_reply.followed_by(MessageType::Confirm).send(port_, home_of(miss.line), 0);
  miss.line = no_line;
  if (miss.access != nullptr) listener_of(*miss.access).miss_served();
  if (!miss.deferred) return retry_blocked();
  const Message demand = *std::exchange(miss.deferred, std::nullopt);
  retry_blocked();
  handle(demand);
}

inline void L1Cache::request(MessageType type, const Line& line) {
  Message message{.type = type, .requester = port_.node(), .line = line.address};
  if (type == MessageType::PutDirty) message.data = store_.read(line.data);
  message.send(port_, home_of(line.address), private_l2_cycles_);
}

noc::Node L1Cache::home_of(Address line) const {
  return {home_tile(line, tile_count_), noc::Endpoint::L2};
}

}  // namespace subutai::models
