#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <thread>

#include "platform/applications.hpp"

namespace subutai::platform {

/// A line on standard error, shown only on a terminal and only once the work has taken a while.
class ProgressBar {
 public:
  /// What the programs would print on that terminal is led through the bar, which makes way for it.
  /// They must not run once the bar is gone.
  explicit ProgressBar(std::span<Application> applications = {});
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  // Each is empty if nothing is shown.
  /// Takes the fraction that is done.
  std::function<void(double)> updater();
  /// For programs, whose end is not known ahead. Takes the instructions and nanoseconds so far.
  std::function<void(std::uint64_t, std::uint64_t)> counter();
  /// For several runs of programs. Takes the fraction of the runs that has ended.
  std::function<void(double)> run_counter(std::size_t runs);

 private:
  using Time = std::chrono::steady_clock::time_point;

  void lead_through(int& descriptor);
  void relay(int from);
  void draw(const std::string& text);
  void erase();

  bool shown_;
  Time start_ = std::chrono::steady_clock::now();
  Time next_drawing_ = start_ + std::chrono::milliseconds(500);
  int relay_entrance_ = -1;
  std::thread relay_;
  std::mutex terminal_;  // Also guards the two below.
  bool drawn_ = false;
  bool inside_line_ = false;  // The programs have printed part of a line.
};

}  // namespace subutai::platform
