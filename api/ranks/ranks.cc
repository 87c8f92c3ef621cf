#include "api/ranks/ranks.h"

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "api/executable.h"
#include "api/job.h"
#include "api/options.h"
#include "api/program.h"
#include "api/ranks/same_file.h"
#include "api/version.h"
#include "io/file_format.h"
#include "ir/bindings.h"
#include "ir/diagnostic.h"
#include "ir/scalar_type.h"
#include "ir/status_macros.h"
#include "runtime/communicator.h"
#include "runtime/lamina_abi.h"

namespace lamina::api {
namespace {

class ImaginaryRanks final : public runtime::Communicator {
 public:
  explicit ImaginaryRanks(int size) : size_(size) {}

  int rank() const override { return 0; }
  int size() const override { return size_; }
  int local_rank() const override { return 0; }

  double waited_seconds() const override { return 0; }

  absl::Status Wait() override {
    return absl::FailedPreconditionError("these ranks do not exist");
  }
  absl::Status Send(const Message& /*message*/) override { return Wait(); }
  absl::Status Receive(const Message& /*message*/) override { return Wait(); }
  absl::Status Broadcast(std::string& /*text*/) override { return Wait(); }

  absl::Status Reduce(std::span<double> /*values*/,
                      lamina_reduction /*op*/) override {
    return Wait();
  }

 private:
  int size_;
};

// Bytes that differ whenever the values do.
template <typename Value>
std::string Serialize(const Value& value) {
  if constexpr (std::is_arithmetic_v<Value>) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
  } else if constexpr (std::is_convertible_v<Value, std::string_view>) {
    return absl::StrCat(std::string_view(value).size(), ":", value);
  } else if constexpr (requires { value.second; }) {
    return Serialize(value.first) + Serialize(value.second);
  } else {
    std::string bytes = Serialize(value.size());
    for (const auto& item : value) bytes += Serialize(item);
    return bytes;
  }
}

template <typename... Values>
std::string SerializeAll(const Values&... values) {
  return (Serialize(values) + ...);
}

absl::Status Disagreement(std::string_view what) {
  return ir::UserError(
      {}, absl::StrCat("the ranks differ in their ", what),
      "give every rank the same flags and files, or set LAMINA_MPI=off for "
      "separate jobs");
}

}  // namespace

absl::Status CheckRanksAgree(const Program& program, const Job& job,
                             const RunFiles& files,
                             runtime::Communicator* world) {
  const Options& options = program.options();
  if (world == nullptr) world = options.world.get();
  if (world == nullptr) return absl::OkStatus();
  const ir::Bindings& bound = job.bindings;
  // In the order of their names, since that of the flags does not matter.
  const std::map<std::string, std::string> paths(files.inputs.begin(),
                                                 files.inputs.end());
  std::map<std::string, std::vector<int64_t>> inputs;
  for (const auto& [name, path] : paths) inputs[name] = {};
  for (const auto& [variable, input] : job.inputs)
    inputs[input.name()] = input.shape();

  const std::pair<std::string_view, std::string> aspects[] = {
      {"versions of Lamina", kVersion},
      {"programs", program.text()},
      {"imported files", Serialize(program.imports().texts)},
      {"targets",
       SerializeAll(Name(options.backend), options.emulate, options.arch)},
      {"options",
       SerializeAll(options.cire_modes, options.keys, options.compiler_flags,
                    options.dtype ? ir::Name(*options.dtype) : "")},
      {"inputs", Serialize(inputs)},
      {"grids", SerializeAll(bound.shape, bound.spacing, bound.origin)},
      {"steps",
       SerializeAll(bound.dt, bound.first_step, bound.steps, job.later_rows)},
      {"parameters", Serialize(bound.parameters)},
      {"points", SerializeAll(bound.coordinates, bound.paths, job.intervals)},
      {"topologies", Serialize(job.topology)},
      {"outputs",
       SerializeAll(files.outputs, files.output_options, job.keep_pad)}};
  for (const auto& [what, own] : aspects) {
    std::string first = own;
    LAMINA_RETURN_IF_ERROR(world->Broadcast(first));
    if (own != first) return Disagreement(what);
  }
  for (const auto& [name, path] : paths) {
    if (name.ends_with(".coordinates")) continue;  // Compared as points.
    LAMINA_ASSIGN_OR_RETURN(
        const bool same,
        IsSameOnEveryRank(std::string(io::ExistingFile(path)), *world));
    if (!same)
      return Disagreement(
          absl::StrCat("files for ", name, ", such as '", path, "'"));
  }
  return absl::OkStatus();
}

absl::StatusOr<Executable> BuildInTurn(const Program& program) {
  const auto& world = program.options().world;
  if (world == nullptr) return Executable::Build(program);
  // Rank 0 sees another's fault only while it waits, so wait before compiling.
  LAMINA_RETURN_IF_ERROR(Barrier(*world));
  const bool first = world->local_rank() == 0;
  if (!first) LAMINA_RETURN_IF_ERROR(Barrier(*world));
  LAMINA_ASSIGN_OR_RETURN(Executable executable, Executable::Build(program));
  if (first) LAMINA_RETURN_IF_ERROR(Barrier(*world));
  return executable;
}

std::shared_ptr<runtime::Communicator> ImaginaryWorld(int ranks) {
  return std::make_shared<ImaginaryRanks>(ranks);
}

}  // namespace lamina::api
