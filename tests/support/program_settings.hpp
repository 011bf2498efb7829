#pragma once

#include <map>
#include <string>

namespace subutai::test {

/// The settings that act on programs alone, each with another value than its default. The test of
/// every setting leaves just these to tests/programs, which can execute programs.
inline const std::map<std::string, std::string> program_settings = {
    {"core.multiply_cycles", "3"},     {"core.divide_cycles", "20"},
    {"core.float_cycles", "4"},        {"core.float_divide_cycles", "20"},
    {"core.taken_branch_cycles", "2"}, {"core.atomic_cycles", "10"},
    {"core.reservation_cycles", "1"},  {"core.quantum_cycles", "1"},
    {"core.slow_tiles", "[0]"},        {"core.slow_factor", "3"},
    {"region.function", "work"},       {"region.timed_outside", "false"},
    {"region.warm_caches", "false"},   {"limits.instructions", "1000"},
    {"limits.memory_mib", "1"},        {"core.fetch_cycles", "1"},
    {"core.split_fetch_cycles", "2"}};

}  // namespace subutai::test
