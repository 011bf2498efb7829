#include "models/memory/l1_cache.hpp"

#include <algorithm>
#include <utility>

namespace subutai::models {
namespace {

/// Stands in for a message in the transitions that the core causes.
constexpr Message from_core{};

const CacheParams& l1_params(const noc::Port& port, const MemoryParams& params) {
  return port.node().endpoint == noc::Endpoint::L1Instruction ? params.l1i : params.l1d;
}

}  // namespace

L1Cache::L1Cache(noc::Port& port, Wheel& wheel, const MemoryParams& params,
                 std::uint32_t tile_count)
    : port_(port),
      wheel_(wheel),
      tile_count_(tile_count),
      hit_cycles_(l1_params(port, params).hit_cycles),
      array_(l1_params(port, params), 1) {}

bool L1Cache::start(MemoryAccess& access) {
  ensure(access_ == nullptr, "an L1 cache serves one access at a time");
  if (held_line_ != no_line) release();
  access_ = &access;
  look_up();
  if (access_ != nullptr) {
    ++stats_.misses;
    return false;
  }
  ++stats_.hits;
  return true;
}

void L1Cache::receive(const noc::Packet& packet) {
  handle(Message::arriving(packet, wheel_.now()));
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
  if (way == nullptr || (is_store && way->state == State::Shared)) return false;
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
  if (!held_demand_) return;
  wheel_.cancel(hold_ends_);
  handle(*std::exchange(held_demand_, std::nullopt));
}

bool L1Cache::preload(Address address, State state) {
  if (find_line(std::span(write_back_buffer_), address) != nullptr) return false;
  Line* line = array_.add_as_oldest(address);
  if (line == nullptr) return false;
  line->state = state;
  store_.write(line->data, {});
  return true;
}

L1Cache::State L1Cache::state_of(Address address) const {
  const Line* line = find_line(array_.set_of(line_of(address)), line_of(address));
  return line != nullptr ? line->state : State::Invalid;
}

void L1Cache::look_up() {
  const Address address = line_of(access_->address);
  const auto event =
      access_->kind == AccessKind::Load ? L1Protocol::Event::Load : L1Protocol::Event::Store;
  const std::span<Line> set = array_.set_of(address);
  if (Line* line = CacheArray<Line>::find(set, address)) {
    apply(*line, event, from_core);
    return;
  }
  // A line in the write-back buffer is requested again only after its PutAck. Otherwise the cache
  // could not tell whether a demand from the home bank is for the old copy or the new one.
  if (find_line(std::span(write_back_buffer_), address) != nullptr) return;

  // The victim is an empty way, or else the least recently used one.
  const auto recency = [](const Line& way) { return way.present() ? way.latest_use() : 0; };
  replace(*std::ranges::min_element(set, {}, recency), address, event);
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
      acks_missing_ += message.acks;
      return acks_missing_ == 0 ? E::DataModified : E::DataBeforeAcks;
    case MessageType::Grant:
      acks_missing_ += message.acks;
      return acks_missing_ == 0 ? E::Grant : E::GrantBeforeAcks;
    case MessageType::InvalidateAck:
      return --acks_missing_ == 0 ? E::LastAck : E::Ack;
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
      finish_miss();
      break;
    case A::Defer:
      ensure(!deferred_, "a miss defers at most one demand");
      deferred_ = cause;
      break;
    case A::Retry:
      if (access_ != nullptr && line_of(access_->address) == cause.line) look_up();
      break;
    case A::SendAck:
      cause.followed_by(M::InvalidateAck).send(port_, cause.requester, hit_cycles_);
      break;
    case A::SendShared:
      cause.followed_by(M::DataShared, store_.read(line.data))
          .send(port_, cause.requester, hit_cycles_);
      break;
    case A::SendModified:
      cause.followed_by(M::DataModified, store_.read(line.data))
          .send(port_, cause.requester, hit_cycles_);
      break;
    case A::ReportClean:
      cause.followed_by(M::OwnerClean).send(port_, home_of(line), hit_cycles_);
      break;
    case A::ReportDirty:
      cause.followed_by(M::OwnerDirty, store_.read(line.data))
          .send(port_, home_of(line), hit_cycles_);
      break;
    case A::Lose:
      ++stats_.invalidations;
      listener_->line_lost(line.address);
      break;
  }
}

void L1Cache::perform(Line& line, Cycles mesh_cycles) {
  MemoryAccess& access = *std::exchange(access_, nullptr);
  access.mesh_cycles = mesh_cycles;
  const std::size_t place = access.address % line_bytes / sizeof(Word);
  Word word = access.old_value = store_.read(line.data)[place];
  switch (access.kind) {
    case AccessKind::Load:
    case AccessKind::Own:
      break;
    case AccessKind::Store:
    case AccessKind::Swap:
      word = access.operand;
      break;
    case AccessKind::CompareAndSwap:
      if (word == access.expected) word = access.operand;
      break;
    case AccessKind::FetchAndAdd:
      word += access.operand;
      break;
  }
  if (word != access.old_value) store_.edit(line.data)[place] = word;
  if (access.holds_line) hold(line.address, never);
  if (hit_table_) return hit_table_->touch(line);
  array_.touch(line);
}

void L1Cache::finish_miss() {
  listener_->miss_served();
  if (deferred_) handle(*std::exchange(deferred_, std::nullopt));
}

inline void L1Cache::request(MessageType type, const Line& line) {
  Message message{.type = type, .requester = port_.node(), .line = line.address};
  if (type == MessageType::PutDirty) message.data = store_.read(line.data);
  message.send(port_, home_of(line), 0);
}

noc::Node L1Cache::home_of(const Line& line) const {
  return {home_tile(line.address, tile_count_), noc::Endpoint::L2};
}

}  // namespace subutai::models
