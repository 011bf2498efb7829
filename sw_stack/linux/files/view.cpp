#include "sw_stack/linux/files/view.hpp"

namespace subutai::guest::vfs {
namespace {

bool asks_to_write(std::uint32_t flags) { return (flags & o_access_mode) != o_read_only; }

bool permits(const Node& node, std::uint32_t flags) {
  const bool reads = !(flags & o_path) && (flags & o_access_mode) != o_write_only;
  const bool writes = asks_to_write(flags) || (flags & o_truncate);
  return (!reads || (node.permissions & 0400)) && (!writes || (node.permissions & 0200));
}

std::shared_ptr<OpenFile> open_content(View& view, const Lookup& found, std::uint32_t flags) {
  Node& node = found.place.existing();
  const bool truncates = (flags & o_truncate) != 0;
  const bool changes = asks_to_write(flags) || truncates;
  if (changes) view.paths.folder_to_change(found);
  if (!truncates) view.tree.hash_original(node);
  std::shared_ptr<Content> content = view.tree.open(node, changes);
  if (truncates) content->resize(0);
  return open_regular(node, flags, std::move(content));
}

std::shared_ptr<OpenFile> open_found(View& view, const Lookup& found, std::uint32_t flags) {
  Node& node = found.place.existing();
  require(!(flags & o_directory) || node.kind == Kind::Folder, ENOTDIR);
  if (flags & o_path) return std::make_shared<OpenFile>(node, flags);
  if (node.open) return node.open(node, flags);
  if (node.kind == Kind::Regular) return open_content(view, found, flags);
  require(node.kind == Kind::Folder, node.kind == Kind::Link ? ELOOP : ENXIO);
  require(!asks_to_write(flags) && !(flags & o_create), EISDIR);
  return std::make_shared<OpenFolder>(node, flags);
}

}  // namespace

View::View(const Invocation& invocation, const ProgramParams& params,
           std::function<void(Node&)> make_up)
    : spool(std::make_shared<Spool>(params.memory_mib << 20)),
      tree(invocation.private_files ? spool : nullptr),
      paths(tree, record, invocation, std::move(make_up)),
      input(std::make_shared<InputStream>(invocation)),
      output(std::make_shared<OutputStream>(invocation.output)),
      errors(std::make_shared<OutputStream>(invocation.errors)) {
  descriptors.add(input, 0);
  descriptors.add(output, 0);
  descriptors.add(errors, 0);
}

Lookup View::look_up(int folder, const std::string& path, bool follow_last_link) {
  if (folder == at_working_folder || path.starts_with('/'))
    return paths.look_up(working_folder, path, follow_last_link);
  const std::shared_ptr<OpenFile> start = descriptors.get(folder);
  require(start->place.has_value(), ENOTDIR);
  return paths.look_up(*start->place, path, follow_last_link);
}

std::shared_ptr<OpenFile> View::open(int folder, const std::string& path, std::uint32_t flags,
                                     std::uint32_t permissions) {
  if (flags & o_path) flags &= o_path | o_directory | o_no_follow;
  require(!(flags & o_temporary), EOPNOTSUPP);  // C libraries then make a file and remove it.
  const bool must_be_new = (flags & o_create) && (flags & o_exclusive);
  Lookup found = look_up(folder, path, !(flags & o_no_follow) && !must_be_new);
  require(!must_be_new || found.place.node() == nullptr, EEXIST);
  if (const Node* node = found.place.node()) {
    require(permits(*node, flags), EACCES);
  } else if (flags & o_create) {
    require(!found.wants_folder, EISDIR);
    require(!(flags & o_directory), EINVAL);
    found.place.user = &tree.create(paths.folder_to_change(found), found.name, Kind::Regular,
                                    permissions & 07777 & ~umask);
  }
  std::shared_ptr<OpenFile> file = open_found(*this, found, flags);
  if (&file->node() == found.place.node()) {
    file->place = found.place;
    file->opened_as = path;
  }
  return file;
}

}  // namespace subutai::guest::vfs
