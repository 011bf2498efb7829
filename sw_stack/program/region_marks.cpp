#include "sw_stack/program/region_marks.hpp"

#include "io/symbol_names.hpp"
#include "sim/errors.hpp"
#include "sim/spelling.hpp"

namespace subutai::guest {
namespace {

/// Whether a symbol is the entry of that function, or of a copy that the compiler has specialized.
bool is_entry_of(std::string_view symbol, std::string_view function) {
  if (symbol == function) return true;
  const bool is_fragment = symbol.find(".cold") != std::string_view::npos ||
                           symbol.find("._omp_fn") != std::string_view::npos;
  return !is_fragment && io::short_name(symbol) == function;
}

}  // namespace

RegionMarks::RegionMarks(LinuxProcess& running, Hooks& hooks, const Symbols& symbols,
                         ExecutionObserver* observer)
    : running_(running),
      params_(running.params()),
      hooks_(hooks),
      symbols_(symbols),
      observer_(observer) {
  if (params_.timed_outside_region) return;
  if (params_.warm_caches) warmer_.emplace(*running.kernel().machine().caches);
  running.memory().mmu().set_timed(false, warmer_ ? &*warmer_ : nullptr);
}

void RegionMarks::add(const Module& module) {
  if (params_.region_function.empty()) return watch_marks(module);
  watch_function(module);
}

void RegionMarks::watch_marks(const Module& module) {
  std::set<Address> begins;
  std::set<Address> ends;
  module.for_each_function([&](const Module::Symbol& function) {
    const std::string_view name = function.name.substr(0, function.name.find('.'));
    if (name == "subutai_roi_begin" || name == "__parsec_roi_begin")
      begins.insert(function.address);
    if (name == "subutai_roi_end" || name == "__parsec_roi_end") ends.insert(function.address);
  });
  for (const Address entry : begins) hooks_.watch(entry, [this](Task& task) { begin(task); });
  for (const Address entry : ends) hooks_.watch(entry, [this](Task& task) { end(task); });
  if (begins.empty() && module.file.imports("subutai_roi_marked")) marks_stripped_ = true;
}

void RegionMarks::watch_function(const Module& module) {
  module.for_each_function([&](const Module::Symbol& function) {
    if (function.name == "__cxa_begin_catch")
      hooks_.watch(function.address, [this](Task& task) { hooks_.note_catch(task); });
    if (!is_entry_of(function.name, params_.region_function)) return;
    function_found_ = true;
    hooks_.watch(function.address, [this](Task& task) { enter_function(task); });
  });
  // A wrong name should not cost a whole run. When the C library starts, all libraries are there,
  // unless the program loads more by itself.
  const Address start = module.address_of("__libc_start_main");
  if (start != 0 && !symbols_.modules().front().file.imports("dlopen"))
    hooks_.watch(start, [this](Task&) { check_function(); });
}

void RegionMarks::check_function() const {
  if (params_.region_function.empty() || function_found_) return;
  std::vector<std::string> names;
  for (const Module& module : symbols_.modules()) {
    module.for_each_function(
        [&](const Module::Symbol& function) { names.push_back(io::short_name(function.name)); });
  }
  const std::string guess = nearest(params_.region_function, names);
  throw UnknownName(
      "region.function: {} has no function '{}'{} A function has no symbol if it was inlined "
      "everywhere or the program is stripped",
      running_.invocation().program, params_.region_function,
      guess.empty() ? "." : fmt::format("; did you mean '{}'?", guess));
}

// Only a thread's outermost call counts, and the region ends when no thread is inside.
void RegionMarks::enter_function(Task& task) {
  if (!tasks_in_function_.insert(task.number()).second) return;
  if (tasks_in_function_.size() == 1) begin(task);
  hooks_.on_return(task, [this](Task& leaver, bool /*returned*/) {
    tasks_in_function_.erase(leaver.number());
    if (tasks_in_function_.empty()) end(leaver);
  });
}

void RegionMarks::begin(Task& task) {
  running_.process().region().begin(task.thread().now());
  if (observer_ != nullptr) observer_->mark_passed(task, "roi_begin");
  if (open_begins_++ > 0) return;
  if (std::exchange(entered_, true)) has_gaps_ = true;
  set_timed(true);
  if (warmer_) warmer_->fill_caches();
  warmer_.reset();
}

void RegionMarks::end(Task& task) {
  running_.process().region().end(task.thread().now());
  if (observer_ != nullptr) observer_->mark_passed(task, "roi_end");
  if (open_begins_ == 0) {
    has_gaps_ = true;
  } else if (--open_begins_ == 0) {
    set_timed(false);
  }
}

void RegionMarks::set_timed(bool timed) {
  if (!params_.timed_outside_region) running_.memory().mmu().set_timed(timed);
}

std::vector<std::string> RegionMarks::warnings() const {
  std::vector<std::string> found;
  if (marks_stripped_ && !entered_) {
    found.emplace_back(
        "the program includes subutai_roi.h, but it is stripped, so its marks cannot be seen");
  }
  if (!params_.region_function.empty() && !entered_) {
    found.push_back(fmt::format(
        "the program never entered '{}' (region.function), so it has no region of interest; the "
        "compiler may have inlined the calls",
        params_.region_function));
  }
  if (params_.timed_outside_region) return found;
  if (!entered_) {
    found.emplace_back(
        "region.timed_outside is false and the program never entered a region of interest, so the "
        "whole run had no caches and its times mean little");
  } else if (has_gaps_) {
    found.emplace_back(
        "the region of interest went on after an end, and region.timed_outside is false, so its "
        "time includes stretches that ran without caches");
  }
  return found;
}

}  // namespace subutai::guest
