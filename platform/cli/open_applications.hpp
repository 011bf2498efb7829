#pragma once

#include <map>

#include "platform/applications.hpp"
#include "platform/cli/operands.hpp"

namespace subutai::platform {

/// The applications of a command, ready to run: its traces are read, and the files for its
/// programs' streams stay open for as long as this lives.
class OpenApplications {
 public:
  /// Throws InputError, before it has emptied any file, unless all are traces or programs that the
  /// back ends of every configuration take.
  OpenApplications(const Arguments& arguments, const std::vector<Operand>& operands,
                   std::span<const Config> configs = {});
  OpenApplications(const OpenApplications&) = delete;
  OpenApplications& operator=(const OpenApplications&) = delete;
  ~OpenApplications();

  std::span<Application> all() { return applications_; }
  /// For a command that makes several runs, so that none finds what another wrote.
  void keep_files_private();

 private:
  void connect_input(guest::Invocation& invocation, const std::optional<std::string>& path);
  int open_output(const std::string& path);

  std::vector<Application> applications_;
  // By absolute path, so that streams which name one file share it.
  std::map<std::filesystem::path, int> inputs_;
  std::map<std::filesystem::path, int> outputs_;
  std::map<int, decltype(guest::Invocation::read_input)> readers_;  // By descriptor.
};

}  // namespace subutai::platform
