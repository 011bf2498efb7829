// Remote Core Locking (Lozi et al., 2016): every section of a mutex runs on that mutex's server.

#include "sw_stack/backends/rcl_server.hpp"

namespace subutai::guest {
namespace {

class RemoteLock final : public SpinningObject<DelegatingMutex> {
 public:
  RemoteLock(Spinning& library, RclServer& server) : SpinningObject(library), server_(server) {}

  ObjectHome home() const override { return {library_.name, server_.core()}; }

  void run(Thread& self, Section& section) override {
    library_.enter(self);
    if (self.core().tile() != server_.core()) return server_.request(self, holder_, section);
    lock(self);
    section.run(self);
    unlock(self);
  }

  // For a section that is already on a server: a nested lock, or a wait.
  void lock(Thread& self) override {
    while (self.compare_and_swap(holder_, 0, 1) != 0) {
      if (self.scheduler().has_other_runnable()) {
        library_.kernel.yield(self);
      } else {
        self.await_line();
      }
    }
  }
  void unlock(Thread& self) override { self.store(holder_, 0); }

 private:
  RclServer& server_;
  Address holder_ = library_.new_line();
};

class RclBackend final : public PartialBackend {
 public:
  RclBackend(Backends& backends, std::string_view name)
      : PartialBackend(backends.software()),
        library_(backends, name),
        stats_(backends.server_stats()) {}

  std::unique_ptr<Mutex> make_mutex(const ObjectSpec& spec) override {
    if (spec.hints.sections >= SectionShape::Migrates) return PartialBackend::make_mutex(spec);
    const TileId core = server_core_for(spec.name);
    return std::make_unique<RemoteLock>(
        library_, servers_.try_emplace(core, library_, core, stats_[core]).first->second);
  }

 private:
  TileId server_core_for(const std::string& mutex) {
    const LockParams& params = library_.params;
    if (const auto chosen = params.servers.find(mutex); chosen != params.servers.end())
      return chosen->second;
    return params.server_cores[locks_dealt_++ % params.server_cores.size()];
  }

  Spinning library_;
  std::map<TileId, ServerStats>& stats_;
  std::map<TileId, RclServer> servers_;
  std::size_t locks_dealt_ = 0;
};

}  // namespace

std::unique_ptr<Backend> make_rcl_backend(Backends& backends, std::string_view name) {
  return std::make_unique<RclBackend>(backends, name);
}

}  // namespace subutai::guest
