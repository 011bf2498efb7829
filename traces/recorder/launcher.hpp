#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace subutai::recorder {

/// Finds the program as a shell would. Throws InputError if there is none, or if a preloaded
/// library cannot reach it.
std::filesystem::path find_program(const std::string& name);

/// Starts programs with the library preloaded, and owns the temporary folder for their logs.
class Launcher {
 public:
  Launcher(const std::filesystem::path& library, bool native, bool cpu_time = false);
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;
  ~Launcher();

  /// Runs the program to its end and returns its wait status. Meanwhile, signals that ask this
  /// process to stop go to the program instead.
  int run(const std::filesystem::path& program, std::vector<std::string> command) const;

  /// The folder that TMPDIR chose.
  std::filesystem::path temporary_folder() const { return folder_.parent_path(); }
  /// One for each process and exec, oldest first.
  std::vector<std::filesystem::path> logs() const;

 private:
  std::vector<std::string> environment() const;

  std::filesystem::path folder_;
  std::filesystem::path log_folder_;  ///< `folder_`, or one inside it.
  std::filesystem::path library_;
  bool native_;
  bool cpu_time_;
};

}  // namespace subutai::recorder
