#pragma once

#include "sw_stack/linux/files/tree.hpp"
#include "sw_stack/workload/program_report.hpp"

namespace subutai::guest::vfs {

/// What a run depended on, and what it changed. Each path has a finding, which a script can check:
///
///     (empty)      There is no such file.
///     HASH         A file that was opened, with the SHA-256 of its bytes.
///     size:N       A file of which only the size was seen.
///     folder       A folder that was not listed.
///     list:HASH    One that was. The hash is of its sorted names, each followed by "/" for a
///                  folder or "@" for a link, and then by a zero byte. Names that match
///                  .subutai-*.part are left out.
///     link:TARGET  A symbolic link.
///     other        A device, a socket or a named pipe.
class FileRecord {
 public:
  explicit FileRecord(Tree& tree) : tree_(tree) {}

  // `path` is the name for the report.
  void found(const std::string& path, const Node& node);
  void missed(const std::string& path, const Node& folder, const std::string& name);
  /// Before the entry is made, written, renamed or removed.
  void changing(const std::string& path, Node& folder, const std::string& name);

  void report(ProgramReport& report) const;

 private:
  struct Change {
    Node* folder = nullptr;
    std::string name;
    const Node* before = nullptr;
  };

  void add_input(const std::string& path, bool in_sysroot, const Node* node);
  std::string final_finding(Node& node) const;

  Tree& tree_;
  std::map<std::pair<bool, std::string>, const Node*> inputs_;  // The sysroot's come last.
  std::map<std::string, Change> outputs_;
};

}  // namespace subutai::guest::vfs
