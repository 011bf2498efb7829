#include "noc/fast_mesh.hpp"

#include <algorithm>

#include "noc/lane.hpp"

namespace subutai::noc {
namespace {

/// The time that packets may lose inside the mesh, as a share of their time in an empty one. Below
/// it, their mean latency is close to that in Mesh: tests/noc/fast_mesh_test.cpp compares the two.
constexpr double trusted_blocking = 0.25;

/// Appends to a list whose items expire. It drops those only when it would otherwise allocate.
template <class Item>
void append_pruning(std::vector<Item>& items, const Item& item, auto has_expired) {
  if (items.size() == items.capacity()) [[unlikely]] {
    std::erase_if(items, has_expired);
    items.reserve(2 * items.size() + 4);
  }
  items.push_back(item);
}

}  // namespace

/// A row or a column of routers, with a lane of links each way.
class FastMesh::Line {
 public:
  Line(std::uint32_t routers, Cycles hop_cycles)
      : lanes_{Lane(routers - 1), Lane(routers - 1)},
        links_(routers - 1),
        hop_cycles_(hop_cycles),
        steps_(2 * std::size_t{routers}) {}

  /// Books the links between two routers for a packet that wants the first of them in cycle
  /// `start`. Returns when it wants the output of the last router.
  Cycles cross(std::uint32_t from, std::uint32_t to, const Flight& flight, Cycles length,
               Cycles start, Cycles now) {
    const bool falling = to < from;
    const std::uint32_t first = along(falling, from);
    const std::uint32_t last = along(falling, to);
    const std::size_t kind = index(flight.packet.traffic_class);
    steps_[2 * first + falling][kind] += flight.flits;
    steps_[2 * last + falling][kind] -= flight.flits;
    const Cycles slot = start + (links_ - first) * hop_cycles_;
    return lanes_[falling].book(first, last, slot, length, now) - (links_ - last) * hop_cycles_;
  }

  /// On the link from router `from` to its neighbour `to`.
  FlitCounts flits(std::uint32_t from, std::uint32_t to) const {
    const bool falling = to < from;
    FlitCounts sum{};
    for (std::uint32_t router = 0; router <= along(falling, from); ++router) {
      for (std::size_t kind = 0; kind < sum.size(); ++kind) {
        sum[kind] += steps_[2 * router + falling][kind];
      }
    }
    return sum;
  }

 private:
  /// A router's place, counted from the start of a lane.
  std::uint32_t along(bool falling, std::uint32_t router) const {
    return falling ? links_ - router : router;
  }

  std::array<Lane, 2> lanes_;
  std::uint32_t links_;
  Cycles hop_cycles_;
  /// For each router and lane, the flits that joined it there less those that left. A packet is
  /// thus counted in two places, however far it goes.
  std::vector<FlitCounts> steps_;
};

class FastMesh::Interface final : public Terminal, public PacketTarget<Interface> {
 public:
  Interface(const sc_core::sc_module_name& name, FastMesh& mesh, TileId tile)
      : Terminal(name, mesh.fabric_, tile), mesh_(mesh) {
    listen_with(*this);
  }

  tlm::tlm_sync_enum accept(Transaction& transaction) {
    if (admit(transaction)) launch(transaction);
    return tlm::TLM_COMPLETED;
  }

  std::size_t backlog() const {
    const Cycles now = fabric().wheel.now();
    return std::ranges::count_if(
        held_, [now](const Held& packet) { return packet.from <= now && now < packet.until; });
  }

 private:
  /// A packet that was sent with a delay. The transaction is its own until cycle `created`.
  struct Early {
    Cycles created;
    Transaction* transaction;
  };
  /// The time for which full buffers would have kept a packet in this interface.
  struct Held {
    Cycles from;
    Cycles until;
  };

  void launch(Transaction& transaction);
  void keep_ahead_of_later_packets(Transaction& transaction);

  FastMesh& mesh_;
  Lane injection_{1};
  Lane ejection_{1};
  Cycles last_created_ = 0;
  std::vector<Early> early_;  ///< In order of `created`.
  std::vector<Held> held_;
};

void FastMesh::Interface::launch(Transaction& transaction) {
  const MeshParams& params = fabric().params;
  const Cycles now = fabric().wheel.now();
  Flight& flight = transaction.flight;
  Packet& packet = flight.packet;
  Interface& destination = *mesh_.interfaces_[index(packet.destination.tile)];

  // With shallow buffers, a link also idles while it waits for credits.
  Cycles length = flight.flits;
  Cycles unloaded =
      params.injection_cycles() + params.hop_cycles() * (flight.hops + 1) + length - 1;
  if (params.buffer_flits < params.credit_round_trip()) [[unlikely]] {
    length = (length * params.credit_round_trip() - 1) / params.buffer_flits + 1;
    unloaded = params.zero_load_latency(flight.hops, flight.flits);
  }

  packet.injected = injection_.book(0, 1, packet.created, length, now);
  const Cycles start = packet.injected + params.injection_cycles();
  Cycles head = mesh_.rows_[y()].cross(x(), flight.to_x, flight, length, start, now);
  head = mesh_.columns_[flight.to_x].cross(y(), flight.to_y, flight, length, head, now);
  head = destination.ejection_.book(0, 1, head, length, now);
  const Cycles blocked = head - start - params.hop_cycles() * flight.hops;
  destination.deliver_at(transaction, packet.injected + unloaded + blocked);

  mesh_.unloaded_cycles_ += unloaded;
  mesh_.blocked_cycles_ += blocked;
  const Cycles buffered = Cycles{params.buffer_flits} * (flight.hops + 1);
  if (packet.injected + blocked > packet.created + buffered) [[unlikely]] {
    append_pruning(held_, {packet.created, packet.injected + blocked - buffered},
                   [now](const Held& other) { return other.until <= now; });
  }

  if (last_created_ <= now) early_.clear();
  if (packet.created < last_created_) return keep_ahead_of_later_packets(transaction);
  last_created_ = packet.created;
  if (packet.created == now) return;
  append_pruning(early_, {packet.created, &transaction},
                 [now](const Early& other) { return other.created <= now; });
}

// Packets that were sent with a longer delay have booked first, though they reach the interface
// after this one. Those for the same tile must still arrive after it.
[[gnu::noinline]] void FastMesh::Interface::keep_ahead_of_later_packets(Transaction& transaction) {
  Wheel& wheel = fabric().wheel;
  const Packet& packet = transaction.flight.packet;
  const Cycles arrival = transaction.delivery.due();
  append_pruning(early_, {packet.created, &transaction},
                 [&](const Early& other) { return other.created <= wheel.now(); });
  const auto own = early_.end() - 1;
  const auto later =
      std::ranges::upper_bound(early_.begin(), own, packet.created, {}, &Early::created);
  for (auto other = later; other != own; ++other) {
    Transaction& behind = *other->transaction;
    if (behind.flight.packet.destination.tile == packet.destination.tile &&
        behind.delivery.due() <= arrival) {
      wheel.schedule_at(behind.delivery, arrival);
    }
  }
  std::rotate(later, own, early_.end());
}

FastMesh::FastMesh(const sc_core::sc_module_name& name, Wheel& wheel, const MeshParams& params)
    : sc_module(name),
      fabric_(wheel, params),
      rows_(params.height, Line(params.width, params.hop_cycles())),
      columns_(params.width, Line(params.height, params.hop_cycles())),
      interfaces_(params.tile_count()) {
  for (std::size_t tile = 0; tile < interfaces_.size(); ++tile) {
    interfaces_[tile].emplace(fmt::format("interface_{}", tile).c_str(), *this,
                              static_cast<TileId>(tile));
  }
}

FastMesh::~FastMesh() = default;

void FastMesh::attach(Client& client) {
  const std::size_t tile = index(client.node().tile);
  ensure(tile < interfaces_.size(), "a client was attached outside the mesh");
  connect(client, *interfaces_[tile], fabric_.pool);
}

MeshStats FastMesh::stats() const {
  const MeshParams& mesh = params();
  MeshStats stats = fabric_.arrivals;
  for (std::uint32_t y = 0; y < mesh.height; ++y) {
    for (std::uint32_t x = 0; x < mesh.width; ++x) {
      // A coordinate before the first wraps round, and so is outside too.
      for (const std::uint32_t to : {x + 1, x - 1}) {
        if (to >= mesh.width) continue;
        stats.links.push_back({mesh.tile_at(x, y), mesh.tile_at(to, y), rows_[y].flits(x, to)});
      }
      for (const std::uint32_t to : {y + 1, y - 1}) {
        if (to >= mesh.height) continue;
        stats.links.push_back({mesh.tile_at(x, y), mesh.tile_at(x, to), columns_[x].flits(y, to)});
      }
    }
  }
  const double blocking = static_cast<double>(blocked_cycles_) /
                          static_cast<double>(std::max<Cycles>(unloaded_cycles_, 1));
  if (blocking > trusted_blocking) {
    stats.warning = fmt::format(
        "the mesh is too busy for noc.model=fast: waiting for links made packets {:.0f}% slower "
        "than in an empty mesh, and the model holds up to {:.0f}%; use noc.model=exact",
        100 * blocking, 100 * trusted_blocking);
  }
  return stats;
}

std::size_t FastMesh::backlog(TileId tile) const { return interfaces_[index(tile)]->backlog(); }

}  // namespace subutai::noc
