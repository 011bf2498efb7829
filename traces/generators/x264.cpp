#include <algorithm>

#include "traces/generators/models.hpp"
#include "traces/generators/script.hpp"

namespace subutai::traces::models {
namespace {

struct FrameTimes {
  Distribution prepare_cycles, lookahead_cycles, row_cycles, glue_cycles;
};

/// From the recording with 64 threads.
constexpr FrameTimes recorded_x264{
    .prepare_cycles = {{1'660'000, 3'590'000, 3'680'000, 3'740'000, 3'850'000, 5'370'000, 6'180'000,
                        6'280'000, 6'330'000, 6'350'000, 6'360'000, 6'360'000}},
    .lookahead_cycles = {{66'900, 81'600, 88'200, 95'100, 102'000, 127'000, 170'000, 197'000,
                          302'000, 343'000, 357'000, 362'000}},
    .row_cycles = {{1'490'000, 1'670'000, 1'830'000, 1'890'000, 1'990'000, 2'400'000, 3'160'000,
                    3'290'000, 3'620'000, 4'120'000, 4'560'000, 4'640'000}},
    .glue_cycles = glue_cycles};

/// From the suite's trace with 64 threads.
constexpr FrameTimes emitted_x264{
    .prepare_cycles = {{10'700'000, 10'700'000, 10'800'000, 10'800'000, 10'800'000, 10'800'000,
                        10'900'000, 11'400'000, 11'600'000, 11'600'000, 11'600'000, 11'600'000}},
    .lookahead_cycles = {{30'000, 33'400, 42'300, 44'400, 45'700, 47'300, 52'900, 77'400, 86'000,
                          88'400, 89'300, 89'500}},
    .row_cycles = {{5'940'000, 14'400'000, 21'000'000, 23'200'000, 25'300'000, 28'900'000,
                    40'000'000, 41'500'000, 42'200'000, 42'500'000, 42'700'000, 42'800'000}},
    .glue_cycles = {{26, 73, 85, 103, 166, 260, 296, 396, 478, 728, 1570, 2380}}};

/// A thread per frame in a sliding window; each follows the frames that it refers to, a few rows
/// behind. The pattern of the checks is the recording's. The default is the thesis's 32 frames; the
/// recording has 128.
class X264 {
 public:
  X264(Script& script, const FrameTimes& times)
      : script_(script),
        times_(times),
        frames_(script.parameter("frames")),
        rows_(script.parameter("rows")),
        references_(script.parameter("references")),
        check_rows_(script.parameter("check_rows")),
        window_(std::max(script.threads(), 3U) - 2) {}

  void write() {
    for (std::uint64_t frame = 0; frame < frames_; ++frame) {
      script_.compute(times_.prepare_cycles);
      // With too few threads, the main thread takes over the lookahead, and then the frame.
      const ThreadNumber lookahead = script_.threads() > 2 ? encoder_of(frame) - 1 : 0;
      start(lookahead);
      script_.compute(times_.lookahead_cycles);
      script_.thread(0);
      await(lookahead);
      if (frame >= window_) await(encoder_of(frame - window_));
      start(encoder_of(frame));
      encode(frame);
      script_.thread(0);
    }
    for (std::uint64_t frame = frames_ - std::min(frames_, window_); frame < frames_; ++frame) {
      await(encoder_of(frame));
    }
  }

 private:
  /// At a check, a reference must be this many rows ahead, as in the recording.
  static constexpr std::uint64_t lead_rows = 3;

  /// Frames take turns in a pool of buffers, whose progress counts on from one frame to the next.
  struct Buffer {
    ObjectIndex mutex, advanced, progress;
    std::uint64_t rows_before;
  };

  Buffer buffer_of(std::uint64_t frame) {
    const std::uint64_t pool = window_ + references_;
    const std::uint64_t slot = frame % pool;
    return {script_.mutex(fmt::format("frame{}_lock", slot)),
            script_.condition(fmt::format("frame{}_advanced", slot)),
            script_.variable(fmt::format("frame{}_rows", slot)), frame / pool * rows_};
  }

  void encode(std::uint64_t frame) {
    const Buffer own = buffer_of(frame);
    for (std::uint64_t row = 0; row < rows_; ++row) {
      if (row % check_rows_ == 0) {
        await_references(frame, std::min(rows_, row + lead_rows));
      }
      script_.touch_data();
      script_.compute(times_.row_cycles);
      script_.lock(own.mutex);
      script_.add(own.progress, 1);
      script_.broadcast(own.advanced);
      script_.compute(times_.glue_cycles);
      script_.unlock(own.mutex);
    }
  }

  void await_references(std::uint64_t frame, std::uint64_t rows) {
    for (std::uint64_t back = 1; back <= std::min(frame, references_); ++back) {
      const Buffer reference = buffer_of(frame - back);
      script_.lock(reference.mutex);
      script_.wait(reference.advanced, reference.mutex, reference.progress,
                   reference.rows_before + rows);
      script_.compute(times_.glue_cycles);
      script_.unlock(reference.mutex);
    }
  }

  ThreadNumber encoder_of(std::uint64_t frame) const {
    return static_cast<ThreadNumber>((frame + 1) * std::min(script_.threads() - 1, 2U));
  }

  void start(ThreadNumber thread) {
    script_.create(thread, thread + 1);
    script_.thread(thread);
  }
  void await(ThreadNumber thread) { script_.join(thread, thread + 1); }

  Script& script_;
  const FrameTimes& times_;
  std::uint64_t frames_, rows_, references_, check_rows_, window_;
};

std::vector<Parameter> x264_parameters(std::uint64_t rows, std::uint64_t access_bytes) {
  return with_data_parameters(
      {
          {"frames", 32, 1, 500'000, "Video frames"},
          {"rows", rows, 1, 10'000, "Macroblock rows in a frame"},
          {"references", 5, 0, 16, "Earlier frames whose progress a frame checks"},
          {"check_rows", 1, 1, 10'000, "Rows from one check to the next"},
      },
      access_bytes);
}

}  // namespace

Generator x264() {
  return {"x264",
          "A thread per frame in a sliding window; each waits on its reference frames' progress",
          x264_parameters(23, 256), [](Script& script) { X264(script, recorded_x264).write(); }};
}

Generator x264_preset() {
  return {"x264-suite", "The model of x264, with the input and the times of the suite's traces",
          x264_parameters(12, 0), [](Script& script) { X264(script, emitted_x264).write(); }};
}

}  // namespace subutai::traces::models
