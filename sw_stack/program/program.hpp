#pragma once

#include <memory>

#include "sw_stack/linux/invocation.hpp"
#include "sw_stack/linux/params.hpp"
#include "sw_stack/workload/workload.hpp"

namespace subutai::guest {

class ExecutionObserver;

/// The workload that executes a riscv64 Linux program. `params` and any observer must outlive it.
/// Throws InputError if the file is no such program.
std::unique_ptr<Workload> make_program(Invocation invocation, const ProgramParams& params,
                                       ExecutionObserver* observer = nullptr);

}  // namespace subutai::guest
