#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <memory>

#include "models/memory/l1_cache.hpp"
#include "models/memory/l2_bank.hpp"
#include "models/memory/memory_controller.hpp"

namespace subutai::models {

/// Every cache, bank and controller of a chip, on a network that builds and owns them.
struct MemorySystem {
  template <class Network>
  MemorySystem(Network& network, const MemoryParams& params, std::uint32_t tiles) {
    const auto attach = [&]<class Model>(std::vector<Model*>& models, TileId tile,
                                         noc::Endpoint endpoint) {
      models.push_back(&network.template attach<Model>({tile, endpoint}, params, tiles));
    };
    for (std::uint32_t number = 0; number < tiles; ++number) {
      const auto tile = static_cast<TileId>(number);
      attach(l1d, tile, noc::Endpoint::L1Data);
      attach(l1i, tile, noc::Endpoint::L1Instruction);
      attach(banks, tile, noc::Endpoint::L2);
    }
    for (const TileId tile : params.controller_tiles) {
      attach(controllers, tile, noc::Endpoint::Memory);
    }
  }

  std::vector<L1Cache*> l1d;
  std::vector<L1Cache*> l1i;
  std::vector<L2Bank*> banks;
  std::vector<MemoryController*> controllers;
};

template <class Model>
auto total_stats(const std::vector<Model*>& models) {
  std::remove_cvref_t<decltype(models.front()->stats())> total;
  for (const Model* model : models) add_counters(total, model->stats());
  return total;
}

/// Keeps the one promise that the protocol relies on, order between two clients, and otherwise
/// delays each packet as the test says.
class FakeNetwork {
 public:
  FakeNetwork(Wheel& wheel, std::uint32_t tiles, std::function<Cycles()> next_delay)
      : wheel_(wheel), clients_(tiles * noc::endpoint_count), next_delay_(std::move(next_delay)) {}

  template <class Model>
  Model& attach(noc::Node node, const MemoryParams& params, std::uint32_t tiles) {
    auto& client = clients_[number_of(node)] = std::make_unique<Client>(*this, node);
    const auto model = std::make_shared<Model>(*client, wheel_, params, tiles);
    client->receive = [model](const noc::Packet& packet) { model->receive(packet); };
    return *model;
  }

  std::uint64_t packets() const { return packets_; }
  std::uint64_t bits() const { return bits_; }

 private:
  struct Flight {
    explicit Flight(FakeNetwork& owner) : network(owner) {}

    void depart() {
      packet.created = network.wheel_.now();
      ++network.packets_;
      network.bits_ += packet.bits;
      Cycles& last =
          network.clients_[number_of(packet.source)]->last_arrival[number_of(packet.destination)];
      last = std::max(last, packet.created + network.next_delay_());
      network.wheel_.schedule_at(arrival, last);
    }
    void arrive() {
      network.clients_[number_of(packet.destination)]->receive(packet);
      network.landed_.push_back(this);
    }

    FakeNetwork& network;
    noc::Packet packet;
    Event departure = Event::calling<&Flight::depart>(this);
    Event arrival = Event::calling<&Flight::arrive>(this);
  };

  struct Client : noc::Port {
    Client(FakeNetwork& owner, noc::Node node) : Port(node), network(owner) {}

    noc::Packet& allocate() override {
      if (network.landed_.empty()) {
        network.landed_.push_back(&network.flights_.emplace_back(network));
      }
      return network.landed_.back()->packet;
    }
    void submit(noc::Packet& /*packet*/, Cycles delay) override {
      network.wheel_.schedule_in(network.landed_.back()->departure, delay);
      network.landed_.pop_back();
    }

    FakeNetwork& network;
    std::function<void(const noc::Packet&)> receive;
    std::unordered_map<std::size_t, Cycles> last_arrival;
  };

  static std::size_t number_of(noc::Node node) {
    return index(node.tile) * noc::endpoint_count + index(node.endpoint);
  }

  Wheel& wheel_;
  std::vector<std::unique_ptr<Client>> clients_;
  std::function<Cycles()> next_delay_;
  std::deque<Flight> flights_;
  std::vector<Flight*> landed_;
  std::uint64_t packets_ = 0;
  std::uint64_t bits_ = 0;
};

/// Stands in for a core, in tests that make a few chosen accesses.
class Probe : public CacheListener {
 public:
  Probe(L1Cache& cache, Wheel& wheel) : cache_(cache), wheel_(wheel) { cache.set_listener(*this); }

  /// Returns true on a hit.
  bool start(const MemoryAccess& next) {
    access = next;
    started_ = wheel_.now();
    miss_cycles = 0;
    return cache_.start(access);
  }

  /// Makes the access and lets the chip come to rest. Returns the word's old value.
  Word run(const MemoryAccess& next) {
    start(next);
    wheel_.run();
    return access.old_value;
  }
  Word load(Address address) { return run({.address = address}); }
  void store(Address address, Word value) { run({AccessKind::Store, address, value}); }

  MemoryAccess access;
  Cycles miss_cycles = 0;
  std::vector<Address> lost;

 private:
  void miss_served() override { miss_cycles = wheel_.now() - started_; }
  void line_lost(Address line) override { lost.push_back(line); }

  L1Cache& cache_;
  Wheel& wheel_;
  Cycles started_ = 0;
};

}  // namespace subutai::models
