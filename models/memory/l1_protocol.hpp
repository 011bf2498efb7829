#pragma once

#include "models/memory/transition_table.hpp"

namespace subutai::models {

/// The L1 side of the MESI protocol. docs/model/hardware.md explains the races.
struct L1Protocol {
  static constexpr std::string_view name = "L1 cache";

  enum class State : std::uint8_t {
    Invalid,
    Shared,
    Exclusive,
    Modified,
    // A miss in flight.
    AwaitRead,   ///< Asked for a readable copy.
    AwaitWrite,  ///< Asked for ownership, and has no copy.
    AwaitGrant,  ///< Asked for ownership, and has a shared copy.
    AwaitAcks,   ///< Owns the line, but sharers remain.
    // In the write-back buffer, until the home bank acknowledges the Put.
    LeavingModified,
    LeavingExclusive,
    LeavingShared,
    LeavingInvalid,
  };
  static constexpr auto state_names = std::to_array<std::string_view>(
      {"Invalid", "Shared", "Exclusive", "Modified", "AwaitRead", "AwaitWrite", "AwaitGrant",
       "AwaitAcks", "LeavingModified", "LeavingExclusive", "LeavingShared", "LeavingInvalid"});

  enum class Event : std::uint8_t {
    Load,
    Store,  ///< Or an atomic.
    Evict,
    Invalidate,
    ForwardRead,
    ForwardWrite,
    Recall,
    DataShared,
    DataExclusive,
    DataModified,  ///< And no acknowledgement is missing.
    DataBeforeAcks,
    Grant,  ///< And no acknowledgement is missing.
    GrantBeforeAcks,
    Ack,
    LastAck,
    PutAck,
  };
  static constexpr auto event_names = std::to_array<std::string_view>(
      {"Load", "Store", "Evict", "Invalidate", "ForwardRead", "ForwardWrite", "Recall",
       "DataShared", "DataExclusive", "DataModified", "DataBeforeAcks", "Grant", "GrantBeforeAcks",
       "Ack", "LastAck", "PutAck"});

  enum class Action : std::uint8_t {
    None,
    Perform,       ///< Let the access take effect. A prefetch has none.
    GetShared,     ///< Ask the home bank for a readable copy.
    GetModified,   ///< Ask it for ownership.
    PutClean,      ///< Tell it that an unmodified copy is evicted.
    PutDirty,      ///< Send it the data of a modified copy that is evicted.
    Fill,          ///< Store the message's data.
    Finish,        ///< Report that the miss is served, then obey a deferred demand.
    Defer,         ///< Keep the demand until the miss is served.
    Retry,         ///< Start any access that waited for this line to leave.
    SendAck,       ///< To the requester.
    SendShared,    ///< The data, to the requester.
    SendModified,  ///< The data and ownership, to the requester.
    ReportClean,   ///< Tell the home bank that its copy is current.
    ReportDirty,   ///< Send the home bank the data.
    Lose,          ///< Tell the core that the line was taken.
  };

  using S = State;
  using E = Event;
  using A = Action;

  // clang-format off
  static constexpr auto rows = std::to_array<Transition<State, Event, Action>>({
    {S::Invalid,          E::Load,            S::AwaitRead,        {A::GetShared}},
    {S::Invalid,          E::Store,           S::AwaitWrite,       {A::GetModified}},

    {S::Shared,           E::Load,            S::Shared,           {A::Perform}},
    {S::Shared,           E::Store,           S::AwaitGrant,       {A::GetModified}},
    {S::Shared,           E::Evict,           S::LeavingShared,    {A::PutClean}},
    {S::Shared,           E::Invalidate,      S::Invalid,          {A::SendAck, A::Lose}},

    {S::Exclusive,        E::Load,            S::Exclusive,        {A::Perform}},
    {S::Exclusive,        E::Store,           S::Modified,         {A::Perform}},
    {S::Exclusive,        E::Evict,           S::LeavingExclusive, {A::PutClean}},
    {S::Exclusive,        E::ForwardRead,     S::Shared,           {A::SendShared, A::ReportClean}},
    {S::Exclusive,        E::ForwardWrite,    S::Invalid,          {A::SendModified, A::Lose}},
    {S::Exclusive,        E::Recall,          S::Invalid,          {A::ReportClean, A::Lose}},

    {S::Modified,         E::Load,            S::Modified,         {A::Perform}},
    {S::Modified,         E::Store,           S::Modified,         {A::Perform}},
    {S::Modified,         E::Evict,           S::LeavingModified,  {A::PutDirty}},
    {S::Modified,         E::ForwardRead,     S::Shared,           {A::SendShared, A::ReportDirty}},
    {S::Modified,         E::ForwardWrite,    S::Invalid,          {A::SendModified, A::Lose}},
    {S::Modified,         E::Recall,          S::Invalid,          {A::ReportDirty, A::Lose}},

    {S::AwaitRead,        E::DataShared,      S::Shared,           {A::Fill, A::Perform, A::Finish}},
    {S::AwaitRead,        E::DataExclusive,   S::Exclusive,        {A::Fill, A::Perform, A::Finish}},
    {S::AwaitRead,        E::Invalidate,      S::AwaitRead,        {A::Defer}},

    {S::AwaitWrite,       E::DataModified,    S::Modified,         {A::Fill, A::Perform, A::Finish}},
    {S::AwaitWrite,       E::DataBeforeAcks,  S::AwaitAcks,        {A::Fill}},
    {S::AwaitWrite,       E::Ack,             S::AwaitWrite,       {}},
    {S::AwaitWrite,       E::ForwardRead,     S::AwaitWrite,       {A::Defer}},
    {S::AwaitWrite,       E::ForwardWrite,    S::AwaitWrite,       {A::Defer}},
    {S::AwaitWrite,       E::Recall,          S::AwaitWrite,       {A::Defer}},

    {S::AwaitGrant,       E::Grant,           S::Modified,         {A::Perform, A::Finish}},
    {S::AwaitGrant,       E::GrantBeforeAcks, S::AwaitAcks,        {}},
    {S::AwaitGrant,       E::Ack,             S::AwaitGrant,       {}},
    {S::AwaitGrant,       E::Invalidate,      S::AwaitWrite,       {A::SendAck, A::Lose}},

    {S::AwaitAcks,        E::Ack,             S::AwaitAcks,        {}},
    {S::AwaitAcks,        E::LastAck,         S::Modified,         {A::Perform, A::Finish}},
    {S::AwaitAcks,        E::ForwardRead,     S::AwaitAcks,        {A::Defer}},
    {S::AwaitAcks,        E::ForwardWrite,    S::AwaitAcks,        {A::Defer}},
    {S::AwaitAcks,        E::Recall,          S::AwaitAcks,        {A::Defer}},

    {S::LeavingModified,  E::ForwardRead,     S::LeavingShared,    {A::SendShared, A::ReportDirty}},
    {S::LeavingModified,  E::ForwardWrite,    S::LeavingInvalid,   {A::SendModified}},
    {S::LeavingModified,  E::Recall,          S::LeavingInvalid,   {A::ReportDirty}},
    {S::LeavingModified,  E::PutAck,          S::Invalid,          {A::Retry}},

    {S::LeavingExclusive, E::ForwardRead,     S::LeavingShared,    {A::SendShared, A::ReportClean}},
    {S::LeavingExclusive, E::ForwardWrite,    S::LeavingInvalid,   {A::SendModified}},
    {S::LeavingExclusive, E::Recall,          S::LeavingInvalid,   {A::ReportClean}},
    {S::LeavingExclusive, E::PutAck,          S::Invalid,          {A::Retry}},

    {S::LeavingShared,    E::Invalidate,      S::LeavingInvalid,   {A::SendAck}},
    {S::LeavingShared,    E::PutAck,          S::Invalid,          {A::Retry}},

    {S::LeavingInvalid,   E::PutAck,          S::Invalid,          {A::Retry}},
  });
  // clang-format on
};

}  // namespace subutai::models
