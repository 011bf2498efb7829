#include "sync_unit/registers.hpp"

namespace subutai::sync_unit {
namespace {

constexpr std::uint32_t register_bits = 8 * word_bytes;

static_assert(index(ReplyStatus::Busy) == index(MessageType::Busy) - index(MessageType::Granted),
              "ReplyStatus numbers the replies in the order of MessageType");

tlm::tlm_response_status check_shape(const tlm::tlm_generic_payload& payload) {
  if (payload.get_address() > index(Register::ReplyStatus) ||
      payload.get_address() % word_bytes != 0)
    return tlm::TLM_ADDRESS_ERROR_RESPONSE;
  if (payload.get_data_length() != word_bytes) return tlm::TLM_BURST_ERROR_RESPONSE;
  return tlm::TLM_OK_RESPONSE;
}

/// Byte enables are fine if they disable nothing: many bus models always send them.
bool enables_all_bytes(const tlm::tlm_generic_payload& payload) {
  const unsigned char* enables = payload.get_byte_enable_ptr();
  const unsigned count =
      enables == nullptr ? 0 : std::min(payload.get_byte_enable_length(), word_bytes);
  return std::all_of(enables, enables + count,
                     [](unsigned char byte) { return byte == TLM_BYTE_ENABLED; });
}

}  // namespace

Registers::Registers(const sc_core::sc_module_name& name, TileId tile, Lockstep& lockstep,
                     Params params)
    : Client(name, {tile, noc::Endpoint::Registers}),
      lockstep_(lockstep),
      params_(std::move(params)),
      layout_(params_.unit, params_.tile_count),
      home_(static_cast<std::uint32_t>(index(tile))) {
  if (layout_.word_bits() > register_bits) {
    throw InputError(
        "{}: the registers have {} bits, which serve a scratchpad of up to 32 KiB; this one has {} "
        "bytes",
        this->name(), register_bits, layout_.scratchpad_bytes());
  }
  socket.register_b_transport(this, &Registers::b_transport);
  socket.register_transport_dbg(this, &Registers::transport_dbg);
#if SC_VERSION_MAJOR < 3
  SC_HAS_PROCESS(Registers);
#endif
  SC_METHOD(drive_interrupt);
  sensitive << changed_;
}

void Registers::receive(const noc::Packet& packet) {
  replies_.push(Message::decode(packet.body<noc::ShortMessage>()));
  changed_.notify(sc_core::SC_ZERO_TIME);
}

// The socket turns non-blocking calls into blocking ones, so several may be in here at once.
void Registers::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  if (delay != sc_core::SC_ZERO_TIME) wait(std::exchange(delay, sc_core::SC_ZERO_TIME));
  free_at_ = std::max(free_at_, lockstep_.edge_after()) + params_.access_cycles;
  lockstep_.wait_until(free_at_);
  payload.set_response_status(access(payload));
  // Wait a delta cycle, so that the caller sees the interrupt line as this access has left it.
  changed_.notify();
  wait(sc_core::SC_ZERO_TIME);
}

unsigned Registers::transport_dbg(tlm::tlm_generic_payload& payload) {
  if (!payload.is_read() || check_shape(payload) != tlm::TLM_OK_RESPONSE) return 0;
  const std::uint32_t word = peek(static_cast<Register>(payload.get_address()));
  std::memcpy(payload.get_data_ptr(), &word, word_bytes);
  return word_bytes;
}

tlm::tlm_response_status Registers::access(const tlm::tlm_generic_payload& payload) {
  if (const auto status = check_shape(payload); status != tlm::TLM_OK_RESPONSE) return status;
  if (payload.get_streaming_width() < word_bytes) return tlm::TLM_BURST_ERROR_RESPONSE;
  if (!enables_all_bytes(payload)) return tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE;
  const auto which = static_cast<Register>(payload.get_address());
  std::uint32_t word = 0;
  if (payload.is_write()) {
    std::memcpy(&word, payload.get_data_ptr(), word_bytes);
    return write(which, word);
  }
  if (!payload.is_read()) return tlm::TLM_OK_RESPONSE;
  word = peek(which);
  if (which == Register::ReplyStatus) {
    if (replies_.empty()) return tlm::TLM_GENERIC_ERROR_RESPONSE;
    replies_.pop();
  }
  std::memcpy(payload.get_data_ptr(), &word, word_bytes);
  return tlm::TLM_OK_RESPONSE;
}

std::uint32_t Registers::peek(Register which) const {
  const Message reply = replies_.empty()
                            ? Message{MessageType::Granted, {}, {}, external_requester({}, {})}
                            : replies_.front();
  const auto word = [](std::size_t value) { return static_cast<std::uint32_t>(value); };
  switch (which) {
    case Register::Id:
      return id_;
    case Register::Thread:
      return thread_;
    case Register::Operand:
      return operand_;
    case Register::Home:
      return home_;
    case Register::Replies:
      return word(replies_.size());
    case Register::ReplyId:
      return word(index(reply.id));
    case Register::ReplyThread:
      return word(index(thread_of(reply.requester)) - first_external_thread);
    case Register::ReplyStatus:
      return word(index(reply.type) - index(MessageType::Granted));
    case Register::InterruptEnable:
      return interrupt_enabled_ ? 1 : 0;

    case Register::Request:
      break;
  }
  return 0;
}

tlm::tlm_response_status Registers::write(Register which, std::uint32_t word) {
  switch (which) {
    case Register::Id:
      id_ = word;
      break;
    case Register::Thread:
      if (word >= external_threads) return tlm::TLM_GENERIC_ERROR_RESPONSE;
      thread_ = word;
      break;
    case Register::Operand:
      operand_ = word;
      break;
    case Register::Home:
      if (word >= params_.tile_count) return tlm::TLM_GENERIC_ERROR_RESPONSE;
      home_ = word;
      break;
    case Register::Request:
      return send_request(word);
    case Register::InterruptEnable:
      interrupt_enabled_ = word % 2 == 1;
      break;
    default:
      return tlm::TLM_COMMAND_ERROR_RESPONSE;
  }
  return tlm::TLM_OK_RESPONSE;
}

tlm::tlm_response_status Registers::send_request(std::uint32_t code) {
  if (code >= request_count) return tlm::TLM_GENERIC_ERROR_RESPONSE;
  const RequestRow& row = request_table[code];
  const std::optional<Message> request = compose(row);
  if (!request || std::ranges::count(params_.unit_tiles, request->destination) == 0)
    return tlm::TLM_GENERIC_ERROR_RESPONSE;
  lockstep_.enter([&] {
    send({request->destination, noc::Endpoint::SyncUnit}, noc::TrafficClass::Sync,
         row.words * register_bits, request->encode());
  });
  return tlm::TLM_OK_RESPONSE;
}

std::optional<Message> Registers::compose(const RequestRow& row) const {
  const bool allocates = row.target == Target::NewEntry;
  const ObjectId id{id_};
  Message request{row.type,
                  row.target == Target::Entry ? layout_.tile_of(id) : static_cast<TileId>(home_),
                  id, external_requester(thread_, node().tile)};
  switch (row.operand) {
    case Operand::GuestOnly:
      return std::nullopt;
    case Operand::Unused:
      break;
    case Operand::ThreadCount:
      if (operand_ == 0 || operand_ != layout_.low_half(operand_)) return std::nullopt;
      request.value = operand_;
      break;
    case Operand::Number:
      request.value = operand_;
      break;
    case Operand::MutexId: {
      // A condition lives on its mutex's tile, so that is where it is allocated.
      const ObjectId mutex{operand_};
      if (allocates) {
        request.id = mutex;
        request.destination = layout_.tile_of(mutex);
      }
      if (request.destination != layout_.tile_of(mutex)) return std::nullopt;
      request.value = layout_.address_of(mutex);
      break;
    }
  }
  return request;
}

}  // namespace subutai::sync_unit
