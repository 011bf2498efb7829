#include "models/memory/l2_bank.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace subutai::models {

L2Bank::L2Bank(noc::Port& port, Wheel& wheel, const MemoryParams& params, std::uint32_t tile_count)
    : port_(port),
      wheel_(wheel),
      hit_cycles_(params.l2.hit_cycles),
      occupancy_cycles_(params.directory_occupancy_cycles),
      atomic_cycles_(params.far_atomic_cycles),
      confirmation_(params.confirmation),
      forwards_(params.home_forwards),
      array_(params.l2, tile_count),
      holders_(tile_count),
      controller_tiles_(params.controller_tiles) {
  ensure(params.l2.lines() <= HolderTable::max_lines && tile_count <= HolderTable::max_tiles,
         "a directory can number its lines and their holders");
  ensure(!controller_tiles_.empty(), "a chip has a memory controller");
}

void L2Bank::receive(const noc::Packet& packet) {
  const Message message = Message::arriving(packet, wheel_.now());
  if (message.is_request()) {
    serve(message);
  } else {
    complete(message, packet.source);
  }
}

// A way is emptied only to be filled again. So a set with an empty way has never written a line
// back, and memory still has zeros for this one, as the way does.
bool L2Bank::preload(Address address, bool dirty) {
  Line* line = array_.add_as_oldest(address);
  if (line == nullptr) return false;
  line->state = State::Unheld;
  line->dirty = dirty;
  return true;
}

void L2Bank::add_preloaded_holder(Address address, noc::Node cache, bool owns) {
  Line& line = *array_.find(address);
  line.state = owns ? State::Owned : State::Shared;
  holders_.insert(line.holders, cache);
}

void L2Bank::serve(const Message& request) {
  const std::span<Line> set = array_.set_of(request.line);
  if (Line* line = CacheArray<Line>::find(set, request.line)) {
    if (line->in_transition()) {
      enqueue(*line, request);
    } else {
      start(*line, request);
    }
  } else if (request.is_put()) {
    Line absent;
    apply(absent, classify_request(absent, request), request);
  } else {
    allocate(set, request);
  }
}

// The wish for a confirmation travels with every message that follows from the request.
inline void L2Bank::start(Line& line, const Message& request) {
  using E = DirectoryProtocol::Event;
  const E event = classify_request(line, request);
  if (confirmation_ == Confirmation::Never) return apply(line, event, request);
  const bool shares_own_copy = (event == E::Read && line.state == State::Shared) ||
                               (event == E::ReadCode && line.state != State::Owned);
  Message marked = request;
  marked.wants_confirmation = confirmation_ == Confirmation::Always || !shares_own_copy;
  apply(line, event, marked);
}

void L2Bank::allocate(std::span<Line> set, const Message& request) {
  // The best way is one that is already being recalled for this line, or else many requests for one
  // line would each evict a way. Then come an empty way, a stable one, and the least recently used.
  const auto preference = [&](const Line& way) {
    const bool reserved =
        way.state == State::Recalling && queues_.front(way.waiting).line == request.line;
    return std::tuple(!reserved, way.present(), way.in_transition(), way.last_use);
  };
  Line& way = *std::ranges::min_element(set, {}, preference);
  if (way.in_transition()) {
    enqueue(way, request);
    return;
  }
  if (way.present()) apply(way, DirectoryProtocol::Event::Evict, request);
  if (way.present()) return;  // The request is held until the recall ends.
  way.address = request.line;
  apply(way, classify_request(way, request), request);
}

void L2Bank::complete(const Message& reply, noc::Node sender) {
  using E = DirectoryProtocol::Event;
  Line* line = array_.find(reply.line);
  ensure(line != nullptr, "a bank gets replies only about lines that it holds");
  switch (reply.type) {
    case MessageType::MemoryData:
      apply(*line, E::MemoryData, reply);
      break;
    case MessageType::OwnerClean:
      apply(*line, E::OwnerClean, reply);
      break;
    case MessageType::OwnerDirty:
      apply(*line, E::OwnerDirty, reply);
      break;
    case MessageType::Confirm:
      apply(*line, E::Confirm, reply);
      break;
    case MessageType::InvalidateAck:
      holders_.erase(line->holders, sender);
      apply(*line, line->holders.empty() ? E::LastAck : E::Ack, reply);
      break;
    default:
      throw Failure("internal error: an L2 bank got a message of type {}", index(reply.type));
  }

  while (!line->in_transition() && line->waiting != Queue::Empty) {
    serve(queues_.pop_front(line->waiting));
  }
}

void L2Bank::enqueue(Line& line, const Message& request) {
  queues_.push_back(line.waiting, request);
  stats_.peak_waiting.observe(queues_.size());
}

DirectoryProtocol::Event L2Bank::classify_request(const Line& line, const Message& request) const {
  using E = DirectoryProtocol::Event;
  if (request.type == MessageType::Atomic) return E::Atomic;
  if (!forwards_ && line.state == State::Owned && !request.is_put()) return E::Reclaim;
  if (request.type == MessageType::GetShared) {
    return request.requester.endpoint == noc::Endpoint::L1Instruction ? E::ReadCode : E::Read;
  }
  const bool holds = holders_.contains(line.holders, request.requester);
  if (request.type == MessageType::GetModified) return holds ? E::Upgrade : E::Write;
  if (!holds) return E::StalePut;
  if (line.state == State::Owned) {
    return request.type == MessageType::PutDirty ? E::OwnerPutDirty : E::OwnerPutClean;
  }
  return line.holders.size() == 1 ? E::LastSharerPut : E::SharerPut;
}

void L2Bank::apply(Line& line, DirectoryProtocol::Event event, const Message& cause) {
  const Cycles start = std::max(wheel_.now(), free_at_);
  free_at_ = start + occupancy_cycles_;
  reply_delay_ = start + hit_cycles_ - wheel_.now();
  table_.apply(*this, line, event, cause);
}

template <DirectoryProtocol::Action Action>
[[gnu::always_inline]] inline void L2Bank::act(Line& line, const Message& cause) {
  using A = DirectoryProtocol::Action;
  using M = MessageType;
  switch (Action) {
    case A::None:
      break;
    case A::Fetch:
      ++stats_.misses;
      array_.touch(line);
      send_to_memory(cause.followed_by(M::MemoryRead));
      break;
    case A::Hold:
      queues_.push_front(line.waiting, cause);
      stats_.peak_waiting.observe(queues_.size());
      break;
    case A::Resume:
      queues_.front(line.waiting).mesh_cycles = cause.mesh_cycles;
      break;
    case A::Fill:
      store_.write(line.data, cause.data);
      line.just_fetched = true;
      break;
    case A::Update:
      store_.write(line.data, cause.data);
      line.dirty = true;
      break;
    case A::Drop:
      drop(line);
      break;
    case A::SendShared:
      send(cause.requester, cause.followed_by(M::DataShared, store_.read(line.data)));
      break;
    case A::SendExclusive:
      send(cause.requester, cause.followed_by(M::DataExclusive, store_.read(line.data)));
      break;
    case A::SendModified:
      send(cause.requester, cause.followed_by(M::DataModified, store_.read(line.data))
                                .with_acks(line.holders.size()));
      break;
    case A::SendGrant:
      send(cause.requester, cause.followed_by(M::Grant).with_acks(line.holders.size()));
      break;
    case A::SendPutAck:
      send(cause.requester, cause.followed_by(M::PutAck));
      break;
    case A::Invalidate:
      stats_.invalidations += line.holders.size();
      send_to_holders(line, cause.followed_by(M::Invalidate));
      break;
    case A::ForwardRead:
      ++stats_.forwards;
      send_to_holders(line, cause.followed_by(M::ForwardRead));
      break;
    case A::ForwardWrite:
      ++stats_.forwards;
      send_to_holders(line, cause.followed_by(M::ForwardWrite));
      break;
    case A::RecallSharers:
    case A::RecallOwner:
      ++stats_.recalls;
      demand_for_bank(Action == A::RecallOwner ? M::Recall : M::Invalidate, line, cause);
      break;
    case A::TakeFromSharers:
    case A::TakeFromOwner:
      stats_.invalidations += line.holders.size();
      demand_for_bank(Action == A::TakeFromOwner ? M::Recall : M::Invalidate, line, cause);
      break;
    case A::Forget:
      holders_.clear(line.holders);
      break;
    case A::Operate:
      operate(line, cause);
      break;
    case A::Unblock:
      line.unconfirmed = false;
      break;
    case A::Own:
      holders_.clear(line.holders);
      [[fallthrough]];
    case A::Add:
      add_holder(line, cause);
      break;
    case A::Remove:
      holders_.erase(line.holders, cause.requester);
      break;
  }
}

void L2Bank::add_holder(Line& line, const Message& request) {
  holders_.insert(line.holders, request.requester);
  line.unconfirmed = request.wants_confirmation;
  count_use(line);
}

void L2Bank::operate(Line& line, const Message& request) {
  MemoryAccess& access = request.carried();
  store_.apply(line.data, access);
  line.dirty = true;
  count_use(line);
  free_at_ += atomic_cycles_;
  reply_delay_ += atomic_cycles_;
  send(request.requester, request.followed_by(MessageType::AtomicDone, request.data));
}

void L2Bank::count_use(Line& line) {
  array_.touch(line);
  if (!std::exchange(line.just_fetched, false)) ++stats_.hits;
}

void L2Bank::drop(Line& line) {
  ++stats_.evictions;
  holders_.clear(line.holders);
  if (std::exchange(line.dirty, false)) {
    ++stats_.writebacks;
    send_to_memory(
        {.type = MessageType::MemoryWrite, .line = line.address, .data = store_.read(line.data)});
  }
}

void L2Bank::demand_for_bank(MessageType demand, const Line& line, const Message& cause) {
  send_to_holders(line, {.type = demand,
                         .requester = port_.node(),
                         .line = line.address,
                         .mesh_cycles = cause.mesh_cycles});
}

void L2Bank::send_to_holders(const Line& line, const Message& message) {
  holders_.for_each(line.holders, [&](noc::Node holder) { send(holder, message); });
}

void L2Bank::send_to_memory(const Message& message) {
  const TileId tile = controller_tiles_[message.line / line_bytes % controller_tiles_.size()];
  send({tile, noc::Endpoint::Memory}, message);
}

inline void L2Bank::send(noc::Node destination, const Message& message) {
  message.send(port_, destination, reply_delay_);
}

}  // namespace subutai::models
