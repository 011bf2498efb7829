// subutai::platform: the whole platform with registers and a memory, from the stored files.

#include "platform/platform.hpp"

#include <tlm_utils/simple_target_socket.h>

#include <map>

#include "driver.hpp"
#include "platform/config/loader.hpp"
#include "sim/errors.hpp"
#include "traces/reader.hpp"

using subutai::TileId;

class Memory : public sc_core::sc_module {
 public:
  explicit Memory(const sc_core::sc_module_name& name) : sc_module(name) {
    socket.register_b_transport(this, &Memory::b_transport);
  }

  tlm_utils::simple_target_socket<Memory> socket{"socket"};
  std::map<std::uint64_t, unsigned char> bytes;

 private:
  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    for (unsigned offset = 0; offset < payload.get_data_length(); ++offset) {
      unsigned char& stored = bytes[payload.get_address() + offset];
      if (payload.is_write()) stored = payload.get_data_ptr()[offset];
      if (payload.is_read()) payload.get_data_ptr()[offset] = stored;
    }
    delay += sc_core::sc_time(60, sc_core::SC_NS);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }
};

int sc_main(int /*argc*/, char** argv) {
  const std::string folder = argv[1];
  subutai::platform::load_config({folder + "/config.json", folder + "/results.json"}, {});
  subutai::platform::Platform platform(
      "platform",
      subutai::platform::load_config(
          {}, {"mesh.width=2", "mesh.height=2", "memory.controller_tiles=[1]"}),
      {subutai::traces::parse_trace("subutai-trace 1\nthread 0\nread 0x1000\n", "reader"),
       subutai::traces::read_trace(folder + "/recorded.trace.zst")},
      {.registers = {TileId{3}}, .memories = {TileId{1}}});
  Memory memory("memory");
  platform.memory(TileId{1}).socket.bind(memory.socket);
  Driver driver("driver", platform.registers(TileId{3}));

  bool was_refused = false;
  bool was_notified = false;
  sc_core::sc_spawn([&] { driver.use_a_mutex(); });
  sc_core::sc_spawn([&] {
    sc_core::wait(10, sc_core::SC_NS);
    try {
      platform.results();
    } catch (const subutai::Error&) {
      was_refused = !platform.finished();
    }
    sc_core::wait(platform.finished_event());
    was_notified = true;
  });
  sc_core::sc_start();

  expect(was_refused, "there are no results before the end");
  expect(was_notified && platform.finished() && driver.done, "the traces and the driver end");
  expect(platform.results()["operations"]["barrier_wait"]["count"] == 4, "the results count calls");
  expect(memory.bytes.contains((std::uint64_t{1} << 49) + 0x1000), "the read reaches the memory");
  return 0;
}
