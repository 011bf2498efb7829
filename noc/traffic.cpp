#include "noc/traffic.hpp"

#include <cmath>
#include <limits>
#include <memory>
#include <numeric>

#include "noc/background_traffic.hpp"
#include "sim/wheel_driver.hpp"

namespace subutai::noc {
namespace {

constexpr std::size_t batch_count = 10;

double ratio(double total, double count) { return count == 0 ? 0 : total / count; }

double total_of(const std::vector<double>& samples) {
  return std::accumulate(samples.begin(), samples.end(), 0.0);
}

/// Of the mean of `samples`.
double standard_error(const std::vector<double>& samples) {
  if (samples.size() < 2) return 0;
  const auto count = static_cast<double>(samples.size());
  const double mean = total_of(samples) / count;
  double squares = 0;
  for (const double sample : samples) squares += (sample - mean) * (sample - mean);
  return std::sqrt(squares / (count - 1) / count);
}

/// Alone, the mesh is measured by its own clock.
MeshParams in_own_cycles(MeshParams mesh) {
  mesh.clients_mhz = mesh.mhz;
  return mesh;
}

/// Follows the packets created in a window until they have arrived, while injection goes on.
class Measurement final : public BackgroundTraffic {
 public:
  Measurement(const sc_core::sc_module_name& name, Wheel& wheel, Network& network,
              const MeshParams& mesh, const TrafficParams& traffic)
      : BackgroundTraffic(name, wheel, network, mesh, traffic.pattern, traffic.rate,
                          traffic.packet_flits, traffic.seed),
        wheel_(wheel),
        params_(mesh),
        traffic_(traffic),
        by_hops_(params_.width + params_.height - 1) {
    const Cycles crossing =
        params_.zero_load_latency(params_.width + params_.height - 2, traffic.packet_flits);
    // The window opens only after a warm-up, since a mesh that is still filling would look
    // saturated.
    start_ = std::max(traffic.cycles / 10, 10 * crossing);
    end_ = start_ + traffic.cycles;
    wheel.schedule_at(window_closes_, end_);
    wheel.schedule_at(drain_expires_, end_ + traffic.cycles + 100 * crossing);
  }

  Cycles window_end() const { return end_; }

  /// Call once, after the run.
  TrafficResult conclude() {
    skip_to(end_);
    TrafficResult result;
    result.offered_flits_per_node_cycle = traffic_.rate;
    result.packets = latency_.count();
    result.undelivered_packets = on_their_way_;
    result.avg_packet_latency = latency_.mean();
    result.p50_latency = latency_.percentile(50);
    result.p99_latency = latency_.percentile(99);
    result.avg_network_latency = ratio(network_latency_, static_cast<double>(result.packets));
    for (std::uint32_t hops = 0; hops < by_hops_.size(); ++hops) {
      const double share = ratio(by_hops_[hops], static_cast<double>(result.packets));
      result.avg_hops += share * hops;
      result.zero_load_latency +=
          share * static_cast<double>(params_.zero_load_latency(hops, traffic_.packet_flits));
    }

    std::vector<double> mean_latencies;
    std::vector<double> growth;
    double arrivals = 0;
    for (const Batch& batch : batches_) {
      if (batch.followed > 0) mean_latencies.push_back(batch.latency / batch.followed);
      growth.push_back(batch.created - batch.arrivals);
      arrivals += batch.arrivals;
    }
    result.latency_standard_error = standard_error(mean_latencies);
    result.accepted_flits_per_node_cycle = arrivals * traffic_.packet_flits /
                                           static_cast<double>(traffic_.cycles) /
                                           params_.tile_count();
    // The gains and losses of a stable queue cancel out; under overload each batch adds to it.
    const double mean_growth = total_of(growth) / batch_count;
    result.saturated = on_their_way_ > 0 || mean_growth > std::max(1.0, 2 * standard_error(growth));
    return result;
  }

 private:
  /// A tenth of the window. Doubles count exactly up to 2^53.
  struct Batch {
    double created = 0;
    double followed = 0;  ///< Of those created, the ones that have arrived.
    double latency = 0;   ///< Their sum.
    double arrivals = 0;  ///< In this time, whenever they were created.
  };

  bool in_window(Cycles cycle) const { return cycle >= start_ && cycle < end_; }
  Batch& batch_at(Cycles cycle) {
    return batches_[(cycle - start_) * batch_count / traffic_.cycles];
  }

  void on_created(Cycles created) override {
    if (!in_window(created)) return;
    ++batch_at(created).created;
    ++on_their_way_;
  }

  void on_arrived(const Packet& packet, Cycles created) override {
    const Cycles now = wheel_.now();
    if (in_window(now)) ++batch_at(now).arrivals;
    if (!in_window(created)) return;
    Batch& batch = batch_at(created);
    ++batch.followed;
    batch.latency += static_cast<double>(now - created);
    latency_.add(now - created);
    network_latency_ += static_cast<double>(now - packet.injected);
    ++by_hops_[params_.hops(packet.source.tile, packet.destination.tile)];
    --on_their_way_;
    stop_if_drained();
  }

  void stop_if_drained() {
    if (wheel_.now() >= end_ && on_their_way_ == 0 && caught_up_to(end_)) wheel_.stop();
  }

  Wheel& wheel_;
  MeshParams params_;
  TrafficParams traffic_;
  Cycles start_ = 0;
  Cycles end_ = 0;
  std::uint64_t on_their_way_ = 0;
  Histogram latency_;
  double network_latency_ = 0;
  std::vector<double> by_hops_;
  std::array<Batch, batch_count> batches_;
  Event window_closes_ = Event::calling<&Measurement::stop_if_drained>(this);
  Event drain_expires_ = Event::calling<&Wheel::stop>(&wheel_);
};

}  // namespace

void TrafficParams::check(const MeshParams& mesh) const {
  mesh.check();
  check_pattern(pattern, mesh);
  if (std::isnan(rate) || rate < 0 || rate > 1) {
    throw InputError("the traffic rate is {}, but must be from 0 to 1 flit per tile and cycle",
                     rate);
  }
  const std::uint32_t longest =
      std::min(max_packet_flits, std::numeric_limits<std::uint32_t>::max() / mesh.flit_bits);
  if (packet_flits < 1 || packet_flits > longest) {
    throw InputError("a synthetic packet has {} flits, but must have from 1 to {}", packet_flits,
                     longest);
  }
  if (cycles < min_cycles || cycles > max_cycles) {
    throw InputError("the traffic is measured for {} cycles, but that must be from {} to {}",
                     cycles, min_cycles, max_cycles);
  }
}

TrafficResult run_traffic(const MeshParams& mesh, const TrafficParams& traffic,
                          const std::function<void(double)>& progress) {
  traffic.check(mesh);
  const auto wheel = std::make_unique<Wheel>();
  WheelDriver driver("driver", *wheel, Clock{});
  const std::unique_ptr<Network> network = make_network("mesh", *wheel, in_own_cycles(mesh));
  Measurement measurement("traffic", *wheel, *network, mesh, traffic);
  driver.run(never, [&] {
    if (!progress) return;
    const Cycles end = measurement.window_end();
    progress(static_cast<double>(std::min(wheel->now(), end)) / static_cast<double>(end));
  });

  TrafficResult result = measurement.conclude();
  result.cycles_simulated = wheel->now();
  result.wheel_events = wheel->events_fired();
  result.mesh = network->stats();
  return result;
}

}  // namespace subutai::noc
