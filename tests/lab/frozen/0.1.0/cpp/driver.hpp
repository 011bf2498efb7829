#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include "expect.hpp"
#include "sync_unit/registers.hpp"

/// Knows the registers by their numbers alone, as a driver written from the manual does.
class Driver : public sc_core::sc_module {
 public:
  Driver(const sc_core::sc_module_name& name, subutai::sync_unit::Registers& registers)
      : sc_module(name) {
    socket_.bind(registers.socket);
    registers.interrupt.bind(interrupt_);
  }

  /// From a SystemC thread.
  void use_a_mutex() {
    write(0x14, 1);
    write(0x08, 77);
    write(0x0c, 1);
    write(0x10, 0);
    const std::uint32_t mutex = granted();
    write(0x00, mutex);
    write(0x10, 4);
    granted();
    write(0x10, 5);
    write(0x10, 3);
    done = true;
  }

  bool done = false;

 private:
  std::uint32_t granted() {
    while (!interrupt_.read()) sc_core::wait(interrupt_.posedge_event());
    expect(read(0x18) == 1, "one reply waits");
    expect(read(0x20) == 77, "the reply carries the thread's number");
    const std::uint32_t id = read(0x1c);
    expect(read(0x24) == 0, "the request is granted");
    return id;
  }

  void write(std::uint32_t offset, std::uint32_t word) {
    access(tlm::TLM_WRITE_COMMAND, offset, word);
  }
  std::uint32_t read(std::uint32_t offset) { return access(tlm::TLM_READ_COMMAND, offset, 0); }

  std::uint32_t access(tlm::tlm_command command, std::uint32_t offset, std::uint32_t word) {
    tlm::tlm_generic_payload payload;
    payload.set_command(command);
    payload.set_address(offset);
    payload.set_data_ptr(reinterpret_cast<unsigned char*>(&word));
    payload.set_data_length(sizeof word);
    payload.set_streaming_width(sizeof word);
    sc_core::sc_time delay;
    socket_->b_transport(payload, delay);
    sc_core::wait(delay);
    expect(payload.is_response_ok(), "the access succeeds");
    return word;
  }

  tlm_utils::simple_initiator_socket<Driver> socket_{"socket"};
  sc_core::sc_signal<bool> interrupt_{"interrupt"};
};
