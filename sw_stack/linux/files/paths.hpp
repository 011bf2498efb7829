#pragma once

#include "sw_stack/linux/files/file_record.hpp"
#include "sw_stack/linux/invocation.hpp"

namespace subutai::guest::vfs {

/// What an absolute path without links leads to. A folder may be in both layers, and then it shows
/// the entries of both.
struct Place {
  std::string path;
  Node* system = nullptr;  ///< In the sysroot, or made up. It comes first.
  Node* user = nullptr;    ///< Among the host's files.

  Node* node() const { return system != nullptr ? system : user; }
  /// Refuses with ENOENT if there is none.
  Node& existing() const;
};

/// The end of a look-up. The folder exists, but the entry need not.
struct Lookup {
  Place folder;
  std::string name;  ///< Empty if the path was the root, or ended in "." or "..".
  Place place;
  bool wants_folder = false;  ///< The path ended in a slash.
};

/// The program's names for files.
///
/// The working folder is "/@work/@/@/@/@" wherever it lies on the host, since the length of a name
/// changes a run. Each "@" stands for one real folder, so that a program that works out ".." for
/// itself, as realpath() does, still finds the folders above. The program's own folder is likewise
/// "/@program/@/@".
class Paths {
 public:
  /// `make_up` fills in /dev, /proc and /sys when one of them is first used. Throws InputError.
  Paths(Tree& tree, FileRecord& record, const Invocation& invocation,
        std::function<void(Node& root)> make_up);

  Place first_working_folder();
  const std::string& program_path() const { return program_path_; }

  /// A relative path starts at `start`.
  Lookup look_up(const Place& start, const std::string& path, bool follow_last_link);
  /// Sorted by name, after "." and "..".
  std::vector<std::pair<std::string, Node*>> list(const Place& folder);
  /// The user's folder in which the entry is about to change.
  Node& folder_to_change(const Lookup& entry);

 private:
  /// Null unless the host has a folder there. The path has no links.
  Node* host_folder(const std::string& path);
  /// Returns the path that stands for `folder`.
  std::string add_anchor(std::string path, int depth, const std::string& folder);
  bool shows_host(const std::string& path) const;
  Place child(const Place& folder, const std::string& name, bool sysroot_only = false);
  Place parent(const Place& folder);
  Place folder_at(const std::string& path);
  void record_found(const Place& place);
  std::string reported(const std::string& path) const;

  Tree& tree_;
  FileRecord& record_;
  std::function<void(Node&)> make_up_;
  Node& host_root_;
  Place root_;
  Node& made_up_;
  std::map<std::string, Node*> anchors_;
  std::vector<std::string> shown_;  // Exceptions to the hidden folders.
  std::string working_folder_;
  std::string program_folder_;
  std::string program_path_;
};

}  // namespace subutai::guest::vfs
