#pragma once

namespace subutai::guest {
class LinuxProcess;
}

namespace subutai::guest::vfs {

struct Node;

/// Adds /dev, and a /proc and a /sys that describe the simulated machine.
void make_up_system_folders(LinuxProcess& process, Node& root);

}  // namespace subutai::guest::vfs
