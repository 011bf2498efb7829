#include "traces/generators/generators.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/errors.hpp"
#include "sim/spelling.hpp"
#include "traces/generators/models.hpp"
#include "traces/generators/script.hpp"
#include "traces/words.hpp"

namespace subutai::traces {
namespace {

/// The position of the entry with this name.
template <class Entries>
std::size_t find_named(const Entries& entries, std::string_view name, std::string_view what) {
  std::vector<std::string_view> names;
  for (const auto& entry : entries) {
    if (entry.name == name) return names.size();
    names.push_back(entry.name);
  }
  throw UnknownName("unknown {} {}; did you mean '{}'? The choices are {}", what, quote(name),
                    nearest(name, names), fmt::join(names, ", "));
}

}  // namespace

std::span<const Generator> generators() {
  static const std::vector<Generator> all{
      models::bodytrack(),
      models::streamcluster(),
      models::facesim(),
      models::x264(),
      models::ferret(),
      models::fluidanimate(),
      models::bodytrack_preset(),
      models::streamcluster_preset(),
      models::x264_preset(),
      models::producer_consumer(),
      models::lock(),
      models::barrier(),
      models::condition(),
      models::critical_section(),
      models::null_call(),
      models::contended_store(),
      models::contended_atomic(),
      models::migration(),
      models::stencil(),
      models::matrix_product(),
  };
  return all;
}

const Generator& find_generator(std::string_view name) {
  return generators()[find_named(generators(), name, "workload")];
}

Workload::Workload(std::string_view generator, std::uint64_t threads, std::uint64_t seed,
                   const std::vector<std::string>& assignments)
    : generator_(&find_generator(generator)), threads_(checked_threads(threads)), seed_(seed) {
  for (const Parameter& parameter : generator_->parameters) {
    values_.push_back(parameter.default_value);
  }
  for (const std::string& assignment : assignments) assign(assignment);
}

void Workload::assign(std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  const std::size_t at = find_named(generator_->parameters, assignment.substr(0, equals),
                                    fmt::format("{} parameter", generator_->name));
  const Parameter& parameter = generator_->parameters[at];
  if (equals == std::string_view::npos) {
    throw InputError("parameter {0} has no value; write, for example, {0}={1}", parameter.name,
                     parameter.default_value);
  }
  const std::string_view text = assignment.substr(equals + 1);
  const auto value = parse_number(text);
  if (!value || *value < parameter.least || *value > parameter.most) {
    throw InputError("parameter {} is {}; it must be a whole number from {} to {}", parameter.name,
                     quote(text), parameter.least, parameter.most);
  }
  values_[at] = *value;
}

bool Workload::has(std::string_view parameter) const {
  const auto& parameters = generator_->parameters;
  return std::ranges::find(parameters, parameter, &Parameter::name) != parameters.end();
}

std::uint64_t Workload::operator[](std::string_view parameter) const {
  const auto& parameters = generator_->parameters;
  const auto found = std::ranges::find(parameters, parameter, &Parameter::name);
  ensure(found != parameters.end(), "a generator reads only the parameters that it declares");
  return values_[found - parameters.begin()];
}

std::string Workload::arguments() const {
  std::string text = fmt::format("{} --threads {} --seed {}", generator_->name, threads_, seed_);
  for (std::size_t at = 0; at < values_.size(); ++at) {
    text += fmt::format(" --param {}={}", generator_->parameters[at].name, values_[at]);
  }
  return text;
}

Trace Workload::generate() const {
  const std::string name(generator_->name);
  {
    Script rehearsal(*this, name, Script::Purpose::Count);
    generator_->write(rehearsal);
  }
  Script script(*this, name);
  generator_->write(script);
  return std::move(script).finish();
}

}  // namespace subutai::traces
