#include "sw_stack/linux/files/file_record.hpp"

namespace subutai::guest::vfs {
namespace {

constexpr std::size_t bytes_per_record = 128;

/// If so, the program's name for it is not the one under which the host had it.
bool was_moved(const Node& node) { return !node.read_only && path_of(node) != node.origin; }

}  // namespace

void FileRecord::found(const std::string& path, const Node& node) {
  if (node.origin.empty()) return;
  if (!was_moved(node))
    add_input(path, node.read_only, &node);
  else if (node.origin == join(node.parent->origin, node.name))  // Only a folder above it moved.
    add_input(node.origin, false, &node);
}

void FileRecord::missed(const std::string& path, const Node& folder, const std::string& name) {
  if (folder.origin.empty() || folder.entries.contains(name)) return;
  add_input(was_moved(folder) ? join(folder.origin, name) : path, folder.read_only, nullptr);
}

void FileRecord::changing(const std::string& path, Node& folder, const std::string& name) {
  const auto [change, is_new] = outputs_.try_emplace(path);
  if (is_new) change->second.before = tree_.find(folder, name);
  change->second.folder = &folder;
  change->second.name = name;
  if (is_new) tree_.charge(bytes_per_record + path.size());
}

void FileRecord::add_input(const std::string& path, bool in_sysroot, const Node* node) {
  if (inputs_.contains({in_sysroot, path})) return;
  tree_.charge(bytes_per_record + path.size());
  inputs_[{in_sysroot, path}] = node;
}

void FileRecord::report(ProgramReport& report) const {
  for (const auto& [key, node] : inputs_)
    report.inputs.push_back({key.second, node != nullptr ? node->finding : "", key.first});
  for (const auto& [path, change] : outputs_) {
    const auto entry = change.folder->entries.find(change.name);
    Node* after = entry == change.folder->entries.end() ? nullptr : entry->second;
    // A temporary file and a failed call leave nothing behind.
    if (after == change.before && (after == nullptr || !after->written)) continue;
    report.outputs.push_back({path, after != nullptr ? final_finding(*after) : ""});
  }
}

std::string FileRecord::final_finding(Node& node) const {
  if (node.kind == Kind::Folder) return "folder";
  if (node.kind == Kind::Link) return "link:" + node.target;
  if (node.kind != Kind::Regular) return "other";
  try {
    return tree_.open(node, false)->hash();
  } catch (const SystemCallError&) {
    return "";  // Something else on the host has taken it away.
  }
}

}  // namespace subutai::guest::vfs
