#pragma once

#include "sw_stack/linux/files/open_file.hpp"

namespace subutai::guest::vfs {

/// The files that an epoll descriptor watches.
class Epoll final : public OpenFile {
 public:
  enum class Operation : std::uint32_t { Add = 1, Remove = 2, Modify = 3 };

  Epoll() : OpenFile(Kind::Anonymous, o_read_write) {}

  void control(Operation operation, int descriptor, const std::shared_ptr<OpenFile>& file,
               const EpollEvent& wanted);
  /// It goes on where it stopped last time, so that a small `at_most` starves no file.
  std::vector<EpollEvent> take_events(std::size_t at_most);
  std::uint32_t events() const override;

 private:
  struct Interest {
    std::uint32_t pending() const;

    std::weak_ptr<OpenFile> file;  // Closing a file's last descriptor ends the interest.
    EpollEvent wanted;
    std::optional<std::uint64_t> reported_edges{};
    bool spent = false;
  };

  std::map<int, Interest> interests_;
  int last_reported_ = -1;
};

}  // namespace subutai::guest::vfs
