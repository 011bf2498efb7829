#pragma once

#include <fmt/core.h>

#include "models/memory/memory_params.hpp"
#include "noc/network.hpp"
#include "sim/wheel.hpp"

namespace subutai::models {

/// Puts a MemorySystem on the real mesh, each model in its TLM shell.
class MeshNetwork {
 public:
  MeshNetwork(Wheel& wheel, const noc::MeshParams& params)
      : wheel_(wheel), mesh_(noc::make_network("mesh", wheel, params)) {}

  template <class Model>
  Model& attach(noc::Node node, const MemoryParams& params, std::uint32_t tiles) {
    const std::string name = fmt::format("client_{}", clients_.size());
    auto shell = std::make_unique<noc::Shell<Model>>(name.c_str(), node, wheel_, params, tiles);
    Model& model = shell->model();
    mesh_->attach(*shell);
    clients_.push_back(std::move(shell));
    return model;
  }

  /// Binds the sockets. Call it after the last attach(); the wheel can then run by itself.
  static void elaborate() { sc_core::sc_start(sc_core::SC_ZERO_TIME); }

 private:
  Wheel& wheel_;
  std::unique_ptr<noc::Network> mesh_;
  std::vector<std::unique_ptr<noc::Client>> clients_;
};

}  // namespace subutai::models
