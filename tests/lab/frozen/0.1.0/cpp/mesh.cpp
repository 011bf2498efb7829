// subutai::noc: a Client sends a number to a plain class in a Shell, which returns its double.

#include "noc/mesh.hpp"

#include "expect.hpp"
#include "sim/errors.hpp"
#include "sim/lockstep.hpp"

using namespace subutai;

class Asker final : public noc::Client {
 public:
  Asker(const sc_core::sc_module_name& name, noc::Node node) : Client(name, node) {}
  void receive(const noc::Packet& packet) override { reply = packet; }

  noc::Packet reply;
};

class Multiplier {
 public:
  Multiplier(noc::Port& port, int factor) : port_(port), factor_(factor) {}
  void receive(const noc::Packet& packet) {
    ++requests;
    port_.send(packet.source, packet.traffic_class, packet.bits, factor_ * packet.body<int>(),
               Cycles{5});
  }

  int requests = 0;

 private:
  noc::Port& port_;
  int factor_;
};

[[maybe_unused]] constexpr noc::Endpoint endpoints[] = {
    noc::Endpoint::Core,          noc::Endpoint::SyncUnit,  noc::Endpoint::L1Data,
    noc::Endpoint::L1Instruction, noc::Endpoint::L2,        noc::Endpoint::Memory,
    noc::Endpoint::Multicast,     noc::Endpoint::Synthetic, noc::Endpoint::Registers};
[[maybe_unused]] constexpr noc::TrafficClass classes[] = {
    noc::TrafficClass::Sync, noc::TrafficClass::Coherence, noc::TrafficClass::Kernel,
    noc::TrafficClass::Background};

int sc_main(int /*argc*/, char** /*argv*/) {
  int status = 0;
  try {
    noc::MeshParams{.width = 0}.check();
  } catch (const Error& error) {
    status = error.exit_status();
  }
  expect(status == 2, "a mesh of no width is bad input");

  const Clock clock{.mhz = 500};
  expect(clock.to_ns(3) == 6 && clock.from_ns(6) == 3, "a cycle has 2 ns");
  Lockstep lockstep("lockstep", clock);
  Wheel& wheel = lockstep.wheel();
  const noc::MeshParams params{.width = 3,
                               .height = 2,
                               .buffer_flits = 8,
                               .flit_bits = 32,
                               .router_cycles = 2,
                               .link_cycles = 1};
  noc::Mesh mesh("mesh", wheel, params);
  Asker asker("asker", {.tile = TileId{0}, .endpoint = noc::Endpoint::Synthetic});
  noc::Shell<Multiplier> doubler("doubler", {params.tile_at(2, 1), noc::Endpoint::Synthetic}, 2);
  mesh.attach(asker);
  mesh.attach(doubler);

  sc_core::sc_spawn([&] {
    lockstep.wait_until(50);
    lockstep.enter([&] {
      expect(wheel.now() == 50, "the wheel is at SystemC's time");
      asker.send(doubler.node(), noc::TrafficClass::Background, 96, 21);
    });
  });
  sc_core::sc_start();

  expect(doubler.model().requests == 1 && asker.reply.body<int>() == 42, "the answer arrives");
  expect(asker.reply.source == doubler.node() && asker.reply.destination == asker.node(),
         "a packet names its two ends");
  expect(asker.reply.created > 50 && asker.reply.injected >= asker.reply.created, "time passes");
  expect(mesh.params().tile_count() == 6 && mesh.backlog(TileId{0}) == 0, "the mesh is empty");
  return 0;
}
