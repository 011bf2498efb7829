#pragma once

#include <array>
#include <bit>

#include "models/memory_access.hpp"
#include "noc/port.hpp"

namespace subutai::models {

using LineData = std::array<Word, line_bytes / sizeof(Word)>;

inline bool is_zero(const LineData& data) {
  Word any = 0;
  for (const Word word : data) any |= word;
  return any == 0;
}

enum class MessageType : std::uint8_t {
  // Requests, from an L1 to the line's home bank.
  GetShared,
  GetModified,
  PutClean,
  PutDirty,
  Atomic,
  // Demands, from the home bank to an L1 that holds the line.
  Invalidate,
  ForwardRead,
  ForwardWrite,
  Recall,
  // Replies to the requester.
  DataShared,
  DataExclusive,
  DataModified,
  Grant,
  InvalidateAck,
  PutAck,
  AtomicDone,
  // From the requester to a home bank that awaits it.
  Confirm,
  // The owner's reply to the home bank, after ForwardRead or Recall.
  OwnerClean,
  OwnerDirty,
  // Between a bank and a memory controller.
  MemoryRead,
  MemoryWrite,
  MemoryData,
};

inline constexpr std::uint32_t control_message_bits = 96;
inline constexpr std::uint32_t word_message_bits = 160;
inline constexpr std::uint32_t data_message_bits = 576;

/// The body of a coherence packet.
struct Message {
  MessageType type{};
  bool wants_confirmation = false;  ///< The home awaits a Confirm once the miss is served.
  std::uint16_t acks = 0;           ///< DataModified and Grant: how many InvalidateAcks to collect.
  noc::Node requester{};            ///< Who gets the reply.
  Address line = 0;
  /// Statistics only: the mesh time of the chain of messages that led to this one.
  Cycles mesh_cycles = 0;
  LineData data{};

  /// The message in a packet that has just arrived, with that trip added to its chain.
  static Message arriving(const noc::Packet& packet, Cycles now) {
    auto message = packet.body<Message>();
    message.mesh_cycles += now - packet.created;
    return message;
  }

  static Address line_in(const noc::Packet& packet) { return packet.body<Message>().line; }

  /// The message that this one causes, for the same line and requester.
  Message followed_by(MessageType next) const {
    return {.type = next,
            .wants_confirmation = wants_confirmation,
            .requester = requester,
            .line = line,
            .mesh_cycles = mesh_cycles};
  }
  Message followed_by(MessageType next, const LineData& line_data) const {
    Message message = followed_by(next);
    message.data = line_data;
    return message;
  }
  Message with_acks(std::size_t count) const {
    Message message = *this;
    message.acks = static_cast<std::uint16_t>(count);
    return message;
  }

  bool is_put() const { return type == MessageType::PutClean || type == MessageType::PutDirty; }
  bool is_demand() const { return type >= MessageType::Invalidate && type <= MessageType::Recall; }
  bool is_request() const { return type <= MessageType::Atomic; }

  // In an Atomic and its reply, the access's address on the host stands for its operand and its
  // result. No simulated time depends on that address.
  void carry(MemoryAccess& access) { data[0] = std::bit_cast<Word>(&access); }
  MemoryAccess& carried() const { return *std::bit_cast<MemoryAccess*>(data[0]); }

  std::uint32_t bits() const {
    switch (type) {
      case MessageType::PutDirty:
      case MessageType::DataShared:
      case MessageType::DataExclusive:
      case MessageType::DataModified:
      case MessageType::OwnerDirty:
      case MessageType::MemoryWrite:
      case MessageType::MemoryData:
        return data_message_bits;
      case MessageType::Atomic:
      case MessageType::AtomicDone:
        return word_message_bits;
      default:
        return control_message_bits;
    }
  }

  void send(noc::Port& port, noc::Node destination, Cycles delay) const {
    port.send(destination, noc::TrafficClass::Coherence, bits(), *this, delay);
  }
};

}  // namespace subutai::models
