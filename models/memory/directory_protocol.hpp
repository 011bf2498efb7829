#pragma once

#include "models/memory/transition_table.hpp"

namespace subutai::models {

/// The home bank's side of the MESI protocol. docs/model/hardware.md explains the races.
struct DirectoryProtocol {
  static constexpr std::string_view name = "directory";

  enum class State : std::uint8_t {
    Absent,
    Unheld,  ///< In this bank, and in no L1.
    Shared,
    Owned,  ///< Exclusive or modified in one L1, so the bank's data may be stale.
    // In transition: requests wait.
    Fetching,     ///< For memory.
    Downgrading,  ///< For the owner's report after a ForwardRead.
    Recalling,    ///< For the L1s to give up a victim.
    Reclaiming,   ///< For the L1s to give up a line that stays in this bank.
  };
  static constexpr auto state_names =
      std::to_array<std::string_view>({"Absent", "Unheld", "Shared", "Owned", "Fetching",
                                       "Downgrading", "Recalling", "Reclaiming"});

  enum class Event : std::uint8_t {
    Read,
    ReadCode,  ///< From an instruction cache, which never needs an exclusive copy.
    Write,
    Upgrade,  ///< A write by a sharer.
    OwnerPutClean,
    OwnerPutDirty,
    SharerPut,
    LastSharerPut,
    StalePut,  ///< From a cache that lost the line while its Put was on the way.
    Evict,     ///< A request for another line needs this way.
    MemoryData,
    OwnerClean,
    OwnerDirty,
    Ack,
    LastAck,
    Atomic,   ///< To be carried out in this bank.
    Reclaim,  ///< A request for an owned line, at a bank that does not forward.
    Confirm,  ///< The requester has its reply.
  };
  static constexpr auto event_names = std::to_array<std::string_view>(
      {"Read", "ReadCode", "Write", "Upgrade", "OwnerPutClean", "OwnerPutDirty", "SharerPut",
       "LastSharerPut", "StalePut", "Evict", "MemoryData", "OwnerClean", "OwnerDirty", "Ack",
       "LastAck", "Atomic", "Reclaim", "Confirm"});

  enum class Action : std::uint8_t {
    None,
    Fetch,          ///< Ask memory for the line.
    Hold,           ///< Keep the request, to be served first when the transition ends.
    Resume,         ///< Credit the held request with the mesh time of the transition.
    Fill,           ///< Store memory's data.
    Update,         ///< Store an L1's modified data.
    Drop,           ///< Free the way, writing modified data to memory.
    SendShared,     ///< The data, to the requester.
    SendExclusive,  ///< The data and ownership, to a requester that only reads.
    SendModified,   ///< The data, ownership and the number of acknowledgements to collect.
    SendGrant,      ///< The same without the data, to a requester that has a copy.
    SendPutAck,
    Invalidate,     ///< Every holder, on the requester's behalf.
    ForwardRead,    ///< Ask the owner to send the requester a copy.
    ForwardWrite,   ///< Ask the owner to hand the line over to the requester.
    RecallSharers,  ///< Invalidate every holder, on the bank's own behalf.
    RecallOwner,
    Add,              ///< The requester to the holders.
    Remove,           ///< The requester from the holders.
    Own,              ///< Make the requester the only holder.
    TakeFromSharers,  ///< As RecallSharers, for a line that is no victim.
    TakeFromOwner,
    Forget,   ///< Every holder.
    Operate,  ///< Carry out the atomic, and reply.
    Unblock,  ///< Let the next request in. A line that awaits a confirmation is in transition.
  };

  using S = State;
  using E = Event;
  using A = Action;

  // clang-format off
  static constexpr auto rows = std::to_array<Transition<State, Event, Action>>({
    {S::Absent,      E::Read,          S::Fetching,    {A::Hold, A::Fetch}},
    {S::Absent,      E::ReadCode,      S::Fetching,    {A::Hold, A::Fetch}},
    {S::Absent,      E::Write,         S::Fetching,    {A::Hold, A::Fetch}},
    {S::Absent,      E::StalePut,      S::Absent,      {A::SendPutAck}},

    {S::Unheld,      E::Read,          S::Owned,       {A::SendExclusive, A::Own}},
    {S::Unheld,      E::ReadCode,      S::Shared,      {A::SendShared, A::Add}},
    {S::Unheld,      E::Write,         S::Owned,       {A::SendModified, A::Own}},
    {S::Unheld,      E::StalePut,      S::Unheld,      {A::SendPutAck}},
    {S::Unheld,      E::Evict,         S::Absent,      {A::Drop}},

    {S::Shared,      E::Read,          S::Shared,      {A::SendShared, A::Add}},
    {S::Shared,      E::ReadCode,      S::Shared,      {A::SendShared, A::Add}},
    {S::Shared,      E::Write,         S::Owned,       {A::Invalidate, A::SendModified, A::Own}},
    {S::Shared,      E::Upgrade,       S::Owned,       {A::Remove, A::Invalidate, A::SendGrant, A::Own}},
    {S::Shared,      E::SharerPut,     S::Shared,      {A::Remove, A::SendPutAck}},
    {S::Shared,      E::LastSharerPut, S::Unheld,      {A::Remove, A::SendPutAck}},
    {S::Shared,      E::StalePut,      S::Shared,      {A::SendPutAck}},
    {S::Shared,      E::Evict,         S::Recalling,   {A::Hold, A::RecallSharers}},

    {S::Owned,       E::Read,          S::Downgrading, {A::ForwardRead, A::Add}},
    {S::Owned,       E::ReadCode,      S::Downgrading, {A::ForwardRead, A::Add}},
    {S::Owned,       E::Write,         S::Owned,       {A::ForwardWrite, A::Own}},
    {S::Owned,       E::OwnerPutClean, S::Unheld,      {A::Remove, A::SendPutAck}},
    {S::Owned,       E::OwnerPutDirty, S::Unheld,      {A::Update, A::Remove, A::SendPutAck}},
    {S::Owned,       E::StalePut,      S::Owned,       {A::SendPutAck}},
    {S::Owned,       E::Evict,         S::Recalling,   {A::Hold, A::RecallOwner}},

    {S::Fetching,    E::MemoryData,    S::Unheld,      {A::Fill, A::Resume}},

    {S::Downgrading, E::OwnerClean,    S::Shared,      {}},
    {S::Downgrading, E::OwnerDirty,    S::Shared,      {A::Update}},

    {S::Recalling,   E::Ack,           S::Recalling,   {}},
    {S::Recalling,   E::LastAck,       S::Absent,      {A::Drop, A::Resume}},
    {S::Recalling,   E::OwnerClean,    S::Absent,      {A::Drop, A::Resume}},
    {S::Recalling,   E::OwnerDirty,    S::Absent,      {A::Update, A::Drop, A::Resume}},

    // Far atomics, and a bank that does not forward.
    {S::Absent,      E::Atomic,        S::Fetching,    {A::Hold, A::Fetch}},
    {S::Unheld,      E::Atomic,        S::Unheld,      {A::Operate}},
    {S::Shared,      E::Atomic,        S::Reclaiming,  {A::Hold, A::TakeFromSharers}},
    {S::Owned,       E::Atomic,        S::Reclaiming,  {A::Hold, A::TakeFromOwner}},
    {S::Owned,       E::Reclaim,       S::Reclaiming,  {A::Hold, A::TakeFromOwner}},
    {S::Reclaiming,  E::Ack,           S::Reclaiming,  {}},
    {S::Reclaiming,  E::LastAck,       S::Unheld,      {A::Resume}},
    {S::Reclaiming,  E::OwnerClean,    S::Unheld,      {A::Forget, A::Resume}},
    {S::Reclaiming,  E::OwnerDirty,    S::Unheld,      {A::Update, A::Forget, A::Resume}},

    // A bank that awaits confirmations.
    {S::Shared,      E::Confirm,       S::Shared,      {A::Unblock}},
    {S::Owned,       E::Confirm,       S::Owned,       {A::Unblock}},
    {S::Downgrading, E::Confirm,       S::Downgrading, {A::Unblock}},
  });
  // clang-format on
};

}  // namespace subutai::models
