#include "models/core_module.hpp"

namespace subutai::models {

L1Module::L1Module(const sc_core::sc_module_name& name, noc::Node node, Wheel& wheel,
                   const MemoryParams& params, std::uint32_t tile_count)
    : Client(name, node), cache_(*this, wheel, params, tile_count) {
  from_core.bind(*static_cast<tlm::tlm_fw_transport_if<>*>(this));
  cache_.set_listener(*this);
  if (node.endpoint == noc::Endpoint::L1Data && params.store_buffer_entries > 0)
    store_buffer_.emplace(cache_, static_cast<CacheListener&>(*this), wheel,
                          params.store_buffer_entries);
}

tlm::tlm_sync_enum L1Module::nb_transport_fw(tlm::tlm_generic_payload& payload,
                                             tlm::tlm_phase& /*phase*/,
                                             sc_core::sc_time& /*delay*/) {
  outstanding_ = &payload;
  MemoryAccess& access = *payload.get_extension<CacheLink::Extension>()->access;
  if (!(store_buffer_ ? store_buffer_->start(access) : cache_.start(access)))
    return tlm::TLM_ACCEPTED;
  payload.set_response_status(tlm::TLM_OK_RESPONSE);
  return tlm::TLM_COMPLETED;
}

// A blocking call is refused, since it could not wait for the later event that ends a miss.
void L1Module::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& /*delay*/) {
  payload.set_response_status(tlm::TLM_GENERIC_ERROR_RESPONSE);
}

void L1Module::miss_served() {
  tlm::tlm_phase phase = tlm::BEGIN_RESP;
  sc_core::sc_time delay;
  outstanding_->set_response_status(tlm::TLM_OK_RESPONSE);
  from_core->nb_transport_bw(*outstanding_, phase, delay);
}

void L1Module::line_lost(Address line) {
  from_core->invalidate_direct_mem_ptr(line, line + line_bytes - 1);
}

CacheLink::CacheLink(const char* name, CacheListener& core) : socket(name), core_(core) {
  socket.bind(*static_cast<tlm::tlm_bw_transport_if<>*>(this));
  payload_.set_extension(&extension_);
}

CacheLink::~CacheLink() { payload_.clear_extension(&extension_); }

void CacheLink::bind(L1Module& cache) {
  socket.bind(cache.from_core);
  cache_ = &cache.cache();
}

bool CacheLink::start(MemoryAccess& access) {
  extension_.access = &access;
  payload_.set_command(access.kind == AccessKind::Load ? tlm::TLM_READ_COMMAND
                                                       : tlm::TLM_WRITE_COMMAND);
  payload_.set_address(access.address);
  payload_.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
  tlm::tlm_phase phase = tlm::BEGIN_REQ;
  sc_core::sc_time delay;
  return socket->nb_transport_fw(payload_, phase, delay) == tlm::TLM_COMPLETED;
}

tlm::tlm_sync_enum CacheLink::nb_transport_bw(tlm::tlm_generic_payload& /*payload*/,
                                              tlm::tlm_phase& /*phase*/,
                                              sc_core::sc_time& /*delay*/) {
  core_.miss_served();
  return tlm::TLM_COMPLETED;
}

void CacheLink::invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 /*last*/) {
  core_.line_lost(first);
}

CoreModule::CoreModule(const sc_core::sc_module_name& name, TileId tile, Wheel& wheel,
                       const MemoryParams& params)
    : Client(name, {tile, noc::Endpoint::Core}), core_(*this, wheel) {
  core_.connect(
      {&data_, params.l1d.hit_cycles, params.atomic_cycles - 1, params.store_buffer_entries > 0},
      {&instructions_, params.l1i.hit_cycles});
}

void CoreModule::bind(L1Module& data, L1Module& instructions) {
  data_.bind(data);
  instructions_.bind(instructions);
}

}  // namespace subutai::models
