#include "platform/cli/progress_bar.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "platform/results/text_table.hpp"
#include "sim/errors.hpp"

namespace subutai::platform {
namespace {

/// It takes no lock, unlike a stream, so a forked process cannot inherit one that is held.
void print_on_terminal(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(STDERR_FILENO, text.data(), text.size()));
    if (written <= 0) return;
    text.remove_prefix(written);
  }
}

/// How fast a count has grown in the last second or two.
class RecentRate {
 public:
  using Clock = std::chrono::steady_clock;

  explicit RecentRate(Clock::time_point start) : older_{start}, newer_{start} {}

  double at(double count) {
    const Sample now{Clock::now(), count};
    if (now.time - newer_.time >= std::chrono::seconds(1)) older_ = std::exchange(newer_, now);
    return (count - older_.count) / std::chrono::duration<double>(now.time - older_.time).count();
  }

 private:
  struct Sample {
    Clock::time_point time;
    double count = 0;
  };

  Sample older_, newer_;
};

}  // namespace

ProgressBar::ProgressBar(std::span<Application> applications) : shown_(isatty(STDERR_FILENO) != 0) {
  for (Application& application : applications) {
    auto* const program = std::get_if<guest::Invocation>(&application);
    if (program == nullptr || !shown_) continue;
    lead_through(program->output);
    lead_through(program->errors);
    if (program->system_call_log) lead_through(*program->system_call_log);
  }
}

ProgressBar::~ProgressBar() {
  if (relay_.joinable()) {
    close(relay_entrance_);
    relay_.join();
  }
  erase();
}

std::function<void(double)> ProgressBar::updater() {
  if (!shown_) return {};
  return [this](double done) {
    constexpr int width = 40;
    const std::string bar(std::clamp(static_cast<int>(done * width), 0, width), '#');
    draw(fmt::format("[{:<{}}] {:3.0f}%", bar, width, 100 * done));
  };
}

std::function<void(std::uint64_t, std::uint64_t)> ProgressBar::counter() {
  if (!shown_) return {};
  return [this, rate = RecentRate(start_)](std::uint64_t instructions, std::uint64_t ns) mutable {
    const double millions = static_cast<double>(instructions) / 1e6;
    draw(fmt::format("[{:.1f} million instructions, {:.1f} million a second, {} simulated]",
                     millions, rate.at(millions), format_duration(static_cast<double>(ns))));
  };
}

std::function<void(double)> ProgressBar::run_counter(std::size_t runs) {
  if (!shown_) return {};
  return [this, runs](double done) {
    draw(fmt::format("[{:.0f} of {} runs done]", done * static_cast<double>(runs), runs));
  };
}

void ProgressBar::lead_through(int& descriptor) {
  struct stat stream{}, terminal{};
  if (fstat(descriptor, &stream) != 0 || fstat(STDERR_FILENO, &terminal) != 0) return;
  // What goes into a pipe may come out on the terminal at any moment.
  if (S_ISFIFO(stream.st_mode) || S_ISSOCK(stream.st_mode)) shown_ = false;
  if (!S_ISCHR(stream.st_mode) || stream.st_rdev != terminal.st_rdev) return;
  if (!relay_.joinable()) {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) throw Failure("cannot make a pipe: {}", std::strerror(errno));
    relay_entrance_ = ends[1];
    relay_ = std::thread(&ProgressBar::relay, this, ends[0]);
  }
  descriptor = relay_entrance_;
}

void ProgressBar::relay(int from) {
  std::array<char, 4096> buffer{};
  for (ssize_t size = 0;
       (size = TEMP_FAILURE_RETRY(read(from, buffer.data(), buffer.size()))) > 0;) {
    const std::string_view text(buffer.data(), size);
    const std::scoped_lock lock(terminal_);
    erase();
    print_on_terminal(text);
    inside_line_ = !text.ends_with('\n');
  }
  close(from);
}

void ProgressBar::draw(const std::string& text) {
  const Time now = std::chrono::steady_clock::now();
  if (now < next_drawing_) return;
  next_drawing_ = now + std::chrono::milliseconds(100);
  const std::scoped_lock lock(terminal_);
  if (inside_line_) return;
  drawn_ = true;
  print_on_terminal(fmt::format("\r{}  {:.0f} s\033[K", text,
                                std::chrono::duration<double>(now - start_).count()));
}

void ProgressBar::erase() {
  if (std::exchange(drawn_, false)) print_on_terminal("\r\033[K");
}

}  // namespace subutai::platform
