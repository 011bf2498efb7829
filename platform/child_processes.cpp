#include "platform/child_processes.hpp"

#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <deque>

#include "sim/errors.hpp"

namespace subutai::platform {
namespace {

// A child writes one byte below `answer_follows` for each step of progress, in percent. Then
// come that byte and its answer. That is the results as JSON if it exits with status 0, and
// otherwise one byte for the code of its error, followed by the message.
constexpr char answer_follows = 101;

void write_all(int pipe, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(pipe, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) _exit(1);
    if (written > 0) bytes.remove_prefix(written);
  }
}

[[noreturn]] void work_and_exit(const Job& job, int pipe) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  int status = 0;
  std::string answer;
  try {
    answer = on_one_line(job.work([pipe](double done) {
      write_all(pipe, std::string(1, static_cast<char>(std::clamp(done, 0.0, 1.0) * 100)));
    }));
  } catch (const std::exception& thrown) {
    const Error error = Error::from(thrown);
    status = error.exit_status();
    answer = static_cast<char>(error.code()) + std::string(error.what());
  }
  write_all(pipe, answer_follows + answer);
  _exit(status);
}

class Child {
 public:
  explicit Child(const Job& job) : name_(job.name) {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) == 0) pid_ = fork();
    if (pid_ < 0) throw Failure("cannot start a process: {}", std::strerror(errno));
    if (pid_ == 0) work_and_exit(job, ends[1]);
    close(ends[1]);
    pipe_ = ends[0];
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (!running()) return;
    kill(pid_, SIGKILL);
    reap();
  }

  bool running() const { return pipe_ >= 0; }
  int pipe_end() const { return pipe_; }
  double done() const { return running() ? percent_ / 100.0 : 1; }

  void read_some() {
    std::array<char, 1 << 16> buffer{};
    const ssize_t size = read(pipe_, buffer.data(), buffer.size());
    if (size == 0 || (size < 0 && errno != EINTR)) return reap();
    std::string_view bytes(buffer.data(), std::max<ssize_t>(size, 0));
    for (; !answering_ && !bytes.empty(); bytes.remove_prefix(1)) {
      answering_ = bytes.front() == answer_follows;
      if (!answering_) percent_ = static_cast<unsigned char>(bytes.front());
    }
    answer_ += bytes;
  }

  Json results() const {
    const std::string prefix = name_.empty() ? "" : name_ + ": ";
    if (WIFSIGNALED(status_))
      throw Failure("{}the simulation was killed: {}", prefix, strsignal(WTERMSIG(status_)));
    if (answer_.empty())
      throw Failure("{}the simulation exited with status {}", prefix, WEXITSTATUS(status_));
    if (WEXITSTATUS(status_) != 0)
      throw Error(static_cast<ErrorCode>(answer_.front()), prefix + answer_.substr(1));
    return Json::parse(answer_);
  }

 private:
  void reap() {
    close(std::exchange(pipe_, -1));
    while (waitpid(pid_, &status_, 0) < 0 && errno == EINTR) {
    }
  }

  std::string name_;
  pid_t pid_ = -1;
  int pipe_ = -1;
  int status_ = 0;
  int percent_ = 0;
  bool answering_ = false;
  std::string answer_;
};

std::size_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void read_from_any(std::deque<Child>& children) {
  std::vector<pollfd> pipes;
  pipes.reserve(children.size());
  for (const Child& child : children) pipes.push_back({child.pipe_end(), POLLIN, 0});
  if (poll(pipes.data(), pipes.size(), -1) <= 0) return;
  for (std::size_t child = 0; child < children.size(); ++child) {
    if (pipes[child].revents != 0) children[child].read_some();
  }
}

}  // namespace

std::vector<Json> run_in_child_processes(const std::vector<Job>& jobs,
                                         const std::function<void(double)>& progress) {
  const std::size_t cores = usable_cores();
  std::deque<Child> children;
  std::vector<Json> results;
  while (results.size() < jobs.size()) {
    const auto running = static_cast<std::size_t>(std::ranges::count_if(children, &Child::running));
    if (children.size() < jobs.size() && running < cores) {
      children.emplace_back(jobs[children.size()]);
    } else if (!children[results.size()].running()) {
      results.push_back(children[results.size()].results());
    } else {
      read_from_any(children);
      double done = 0;
      for (const Child& child : children) done += child.done();
      if (progress) progress(done / static_cast<double>(jobs.size()));
    }
  }
  return results;
}

}  // namespace subutai::platform
