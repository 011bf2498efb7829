#pragma once

#include "sw_stack/linux/files/descriptors.hpp"
#include "sw_stack/linux/files/sleepers.hpp"
#include "sw_stack/linux/files/streams.hpp"
#include "sw_stack/linux/params.hpp"

namespace subutai::guest::vfs {

/// All that the system calls on files work on, for one program.
struct View {
  View(const Invocation& invocation, const ProgramParams& params,
       std::function<void(Node& root)> make_up);

  /// A relative path starts at the descriptor `folder`, as in the calls whose names end in "at".
  Lookup look_up(int folder, const std::string& path, bool follow_last_link);
  std::shared_ptr<OpenFile> open(int folder, const std::string& path, std::uint32_t flags,
                                 std::uint32_t permissions = 0);

  std::shared_ptr<Spool> spool;
  Tree tree;
  FileRecord record{tree};
  Paths paths;
  Place working_folder = paths.first_working_folder();
  std::uint32_t umask = 022;
  std::shared_ptr<InputStream> input;
  std::shared_ptr<OutputStream> output;
  std::shared_ptr<OutputStream> errors;
  Descriptors descriptors;
  Sleepers sleepers;
};

}  // namespace subutai::guest::vfs
