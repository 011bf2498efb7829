#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "noc/client.hpp"
#include "sim/wheel.hpp"

namespace subutai::platform {

struct Config;

/// Where one instance of a device is built.
struct DeviceSite {
  const char* name;
  noc::Node node;
  Wheel& wheel;
  const Config& config;

  /// Builds `Model(noc::Port&, Wheel&, args...)`, which must have `receive(const noc::Packet&)`.
  template <class Model, class... Args>
  std::unique_ptr<noc::Client> build(Args&&... args) const {
    return std::make_unique<noc::Shell<Model>>(name, node, wheel, std::forward<Args>(args)...);
  }
};

/// A kind of hardware that tiles may have on their network interface, beside the core and caches.
struct DeviceRow {
  /// Software finds the device by this name, through guest::Machine::device().
  std::string name;
  /// Returns null for a tile that has none.
  std::unique_ptr<noc::Client> (*make)(const DeviceSite& site);
  /// Only a device whose protocol names its endpoint needs one. Others get the next spare one.
  std::optional<noc::Endpoint> endpoint{};
};

/// The devices that the platform ships.
std::vector<DeviceRow> device_table();

}  // namespace subutai::platform
