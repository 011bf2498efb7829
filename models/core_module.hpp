#pragma once

// The SystemC shells of the core and its L1 caches, and the TLM-2.0 link between them.
//
// The link carries one MemoryAccess as an extension. A hit completes on the forward call; a miss
// is accepted, and answered with BEGIN_RESP. A lost line is a DMI invalidation. A hart's hits pass
// the link by, through the cache's HitTable.

#include <tlm>

#include "models/core.hpp"
#include "models/memory/l1_cache.hpp"
#include "models/memory/store_buffer.hpp"
#include "noc/client.hpp"

namespace subutai::models {

class L1Module final : public noc::Client,
                       private tlm::tlm_fw_transport_if<>,
                       private CacheListener {
 public:
  L1Module(const sc_core::sc_module_name& name, noc::Node node, Wheel& wheel,
           const MemoryParams& params, std::uint32_t tile_count);

  tlm::tlm_target_socket<64> from_core{"from_core"};

  L1Cache& cache() { return cache_; }
  const L1Stats& stats() const { return cache_.stats(); }
  void receive(const noc::Packet& packet) override { cache_.receive(packet); }
  void expect(const noc::Packet& packet) const override { cache_.expect(packet); }

 private:
  tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) override;
  bool get_direct_mem_ptr(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_dmi& /*dmi*/) override {
    return false;
  }
  unsigned transport_dbg(tlm::tlm_generic_payload& /*payload*/) override { return 0; }

  void miss_served() override;
  void line_lost(Address line) override;

  L1Cache cache_;
  std::optional<StoreBuffer> store_buffer_;
  tlm::tlm_generic_payload* outstanding_ = nullptr;
};

/// The core's end of the link to one cache.
class CacheLink final : public CachePort, private tlm::tlm_bw_transport_if<> {
 public:
  CacheLink(const char* name, CacheListener& core);
  ~CacheLink() override;

  tlm::tlm_initiator_socket<64> socket;

  void bind(L1Module& cache);

  bool start(MemoryAccess& access) override;
  L1Cache* direct() override { return cache_; }

 private:
  friend class L1Module;

  struct Extension : tlm::tlm_extension<Extension> {
    MemoryAccess* access = nullptr;

    tlm::tlm_extension_base* clone() const override { return new Extension(*this); }
    void copy_from(const tlm::tlm_extension_base& other) override {
      access = static_cast<const Extension&>(other).access;
    }
  };

  tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  void invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) override;

  CacheListener& core_;
  L1Cache* cache_ = nullptr;
  Extension extension_;
  tlm::tlm_generic_payload payload_;
};

class CoreModule final : public noc::Client {
 public:
  CoreModule(const sc_core::sc_module_name& name, TileId tile, Wheel& wheel,
             const MemoryParams& params);

  void bind(L1Module& data, L1Module& instructions);

  Core& core() { return core_; }
  CoreStats stats() const { return core_.stats(); }
  void receive(const noc::Packet& packet) override { core_.receive(packet); }

 private:
  Core core_;
  CacheLink data_{"to_l1d", core_};
  CacheLink instructions_{"to_l1i", core_};
};

}  // namespace subutai::models
