#include "sw_stack/linux/files/paths.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "sim/errors.hpp"

namespace subutai::guest::vfs {
namespace {

constexpr int most_links = 40;
constexpr std::string_view work_anchor = "/@work";
constexpr std::string_view program_anchor = "/@program";

constexpr std::array<std::string_view, 3> made_up_folders{"/dev", "/proc", "/sys"};
/// A C library looks here unasked, so the host's own would change a run.
constexpr std::array<std::string_view, 10> hidden_folders{"/etc",
                                                          "/lib",
                                                          "/lib64",
                                                          "/usr/lib",
                                                          "/usr/lib64",
                                                          "/usr/local/lib",
                                                          "/usr/share/i18n",
                                                          "/usr/share/locale",
                                                          "/usr/share/locale-langpack",
                                                          "/usr/share/zoneinfo"};

bool is_within(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

bool is_within_any(std::string_view path, std::span<const std::string_view> folders) {
  return std::ranges::any_of(folders, [&](auto folder) { return is_within(path, folder); });
}

std::vector<std::string> names_in(std::string_view path) {
  std::vector<std::string> names;
  for (std::size_t begin = 0; begin < path.size();) {
    const std::size_t end = std::min(path.find('/', begin), path.size());
    if (end > begin) names.emplace_back(path.substr(begin, end - begin));
    begin = end + 1;
  }
  return names;
}

/// Empty if there is no such file.
std::filesystem::path real_path(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::canonical(path, ignored);
}

bool is_folder(const Node* node) { return node != nullptr && node->kind == Kind::Folder; }

/// The names that a look-up has yet to follow, the next one last.
class PendingNames {
 public:
  struct Name {
    std::string text;
    bool sysroot_only = false;
  };

  void prepend(const std::string& path, bool sysroot_only) {
    require(!path.empty(), ENOENT);
    std::vector<std::string> names = names_in(path);
    for (; !names.empty(); names.pop_back()) names_.push_back({names.back(), sysroot_only});
  }
  bool empty() const { return names_.empty(); }
  Name take() {
    Name name = std::move(names_.back());
    names_.pop_back();
    return name;
  }

 private:
  std::vector<Name> names_;
};

}  // namespace

Node& Place::existing() const {
  require(node() != nullptr, ENOENT);
  return *node();
}

Paths::Paths(Tree& tree, FileRecord& record, const Invocation& invocation,
             std::function<void(Node&)> make_up)
    : tree_(tree),
      record_(record),
      make_up_(std::move(make_up)),
      host_root_(tree.add_root("/", false)),
      root_{"/", &tree.add_root(real_path(invocation.sysroot), true),
            invocation.root.empty() ? &host_root_ : host_folder(real_path(invocation.root))},
      made_up_(tree.add_root("", true)),
      shown_{"/dev/shm"} {
  if (root_.user == nullptr)
    throw InputError("{}: there is no such folder to be the program's root", invocation.root);
  working_folder_ = add_anchor(std::string(work_anchor), 4, real_path(invocation.folder));
  if (working_folder_.empty())
    throw InputError("{}: there is no such folder for the program to work in", invocation.folder);
  const std::filesystem::path program = real_path(invocation.program);
  program_folder_ = add_anchor(std::string(program_anchor), 2, program.parent_path());
  if (!program_folder_.empty()) program_path_ = join(program_folder_, program.filename().string());

  // What the user names is wanted, wherever it lies.
  for (const std::string& argument : invocation.arguments) {
    if (!argument.starts_with('/')) continue;
    for (const std::string& path : {argument, real_path(argument).string()}) {
      if (is_within_any(path, hidden_folders)) shown_.push_back(path);
    }
  }
}

Node* Paths::host_folder(const std::string& path) {
  Node* node = path.empty() ? nullptr : &host_root_;
  for (const std::string& name : names_in(path)) {
    node = tree_.find(*node, name);
    if (!is_folder(node)) return nullptr;
  }
  return node;
}

std::string Paths::add_anchor(std::string path, int depth, const std::string& folder) {
  Node* node = host_folder(folder);
  if (node == nullptr) return "";
  for (int level = 0; level < depth; ++level) path += "/@";
  for (std::string above = path; !above.empty(); above.erase(above.rfind('/'))) {
    anchors_[above] = node;
    if (node != root_.user && node->parent != nullptr) node = node->parent;
  }
  return path;
}

Place Paths::first_working_folder() { return folder_at(working_folder_); }

Lookup Paths::look_up(const Place& start, const std::string& path, bool follow_last_link) {
  Lookup at{{}, {}, path.starts_with('/') ? root_ : start, path.ends_with('/')};
  PendingNames pending;
  pending.prepend(path, false);
  for (int links = 0; !pending.empty();) {
    const PendingNames::Name name = pending.take();
    // A folder on the way needs no record if one of its entries gets one.
    if (name.text == ".." || !is_folder(at.place.node())) record_found(at.place);
    require(at.place.existing().kind == Kind::Folder, ENOTDIR);
    at.name.clear();
    if (name.text == "..") at.place = parent(at.place);
    if (name.text == "." || name.text == "..") continue;

    at.name = name.text;
    at.folder = std::move(at.place);
    at.place = child(at.folder, at.name, name.sysroot_only);
    const Node* link = at.place.node();
    if (link == nullptr || link->kind != Kind::Link) continue;
    if (pending.empty() && !follow_last_link && !at.wants_folder) break;

    require(++links <= most_links, ELOOP);
    record_found(at.place);
    pending.prepend(link->target, link->read_only && !link->origin.empty());
    at.name.clear();
    at.place = link->target.starts_with('/') ? root_ : at.folder;
  }
  record_found(at.place);
  require(!at.wants_folder || at.place.node() == nullptr || is_folder(at.place.node()), ENOTDIR);
  return at;
}

std::vector<std::pair<std::string, Node*>> Paths::list(const Place& folder) {
  require(!folder.existing().removed, ENOENT);
  std::map<std::string, Node*> merged;
  for (Node* layer : {folder.system, folder.user}) {
    if (layer == nullptr) continue;
    tree_.list(*layer);
    for (const auto& [name, node] : layer->entries) {
      if (node != nullptr && (layer == folder.system || shows_host(join(folder.path, name))))
        merged.emplace(name, node);
    }
  }
  if (folder.path == "/") {
    for (const std::string_view path : made_up_folders) {
      const std::string name(path.substr(1));
      merged[name] = child(folder, name).node();
    }
  }
  Node* self = folder.node();
  std::vector<std::pair<std::string, Node*>> entries{
      {".", self}, {"..", self->parent != nullptr ? self->parent : self}};
  entries.insert(entries.end(), merged.begin(), merged.end());
  return entries;
}

Node& Paths::folder_to_change(const Lookup& entry) {
  require(!entry.name.empty() && !anchors_.contains(entry.place.path), EBUSY);
  require(entry.place.system == nullptr && entry.folder.user != nullptr, EROFS);
  require(shows_host(entry.place.path), EROFS);
  record_found(entry.folder);
  record_.changing(reported(entry.place.path), *entry.folder.user, entry.name);
  return *entry.folder.user;
}

bool Paths::shows_host(const std::string& path) const {
  if (!is_within_any(path, hidden_folders) && !is_within_any(path, made_up_folders)) return true;
  return std::ranges::any_of(shown_, [&](const std::string& shown) {
    return is_within(path, shown) || is_within(shown, path);
  });
}

Place Paths::child(const Place& folder, const std::string& name, bool sysroot_only) {
  Place place{join(folder.path, name)};
  require(name.size() <= longest_name && place.path.size() <= longest_path, ENAMETOOLONG);
  if (const auto anchor = anchors_.find(place.path); anchor != anchors_.end()) {
    place.user = anchor->second;
    return place;
  }

  Node* system = folder.system;
  if (folder.path == "/" && is_within_any(place.path, made_up_folders)) {
    if (make_up_) std::exchange(make_up_, nullptr)(made_up_);
    system = &made_up_;
  }
  if (system != nullptr) {
    place.system = tree_.find(*system, name);
    if (place.system == nullptr) record_.missed(place.path, *system, name);
  }

  const bool settled = place.system != nullptr && !is_folder(place.system);
  if (settled || sysroot_only || folder.user == nullptr || !shows_host(place.path)) return place;
  place.user = tree_.find(*folder.user, name);
  if (place.node() == nullptr) record_.missed(reported(place.path), *folder.user, name);
  if (place.system != nullptr && !is_folder(place.user)) place.user = nullptr;
  return place;
}

Place Paths::parent(const Place& folder) {
  // Above the folders that have a stand-in, the host's own names take over.
  std::string path = folder.path;
  if (path == work_anchor || path == program_anchor) {
    path = path_of(*folder.user);
    if (is_within(path, root_.user->origin)) path.erase(0, root_.user->origin.size());
  }
  return folder_at(path.substr(0, path.rfind('/')));
}

Place Paths::folder_at(const std::string& path) {
  Place place = root_;
  for (const std::string& name : names_in(path)) {
    place = child(place, name);
    require(is_folder(place.node()), ENOENT);
  }
  return place;
}

void Paths::record_found(const Place& place) {
  if (place.system != nullptr) record_.found(place.path, *place.system);
  if (place.user != nullptr) record_.found(reported(place.path), *place.user);
}

std::string Paths::reported(const std::string& path) const {
  const auto from = [&](const std::string& folder) {
    return std::filesystem::path(path).lexically_relative(folder).string();
  };
  if (is_within(path, work_anchor)) return from(working_folder_);
  return is_within(path, program_anchor) ? "$ORIGIN/" + from(program_folder_) : path;
}

}  // namespace subutai::guest::vfs
