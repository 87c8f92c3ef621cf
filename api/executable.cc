#include "api/executable.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "api/compile.h"
#include "api/job.h"
#include "api/options.h"
#include "api/program.h"
#include "api/run/stopwatch.h"
#include "codegen/codegen.h"
#include "ir/module.h"
#include "ir/print.h"
#include "ir/status_macros.h"
#include "passes/model/traffic.h"
#include "passes/pipeline.h"
#include "runtime/communicator.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/load.h"
#include "runtime/simulation.h"

namespace lamina::api {
namespace {

absl::StatusOr<runtime::LoadedProgram> Load(const codegen::Source& source,
                                            const Program& program) {
  const runtime::LoadOptions options = {
      .extra_flags = program.options().compiler_flags,
      .reverse_order = program.options().reverse_order};
  runtime::CompiledProgram code = {source.table, source.kernels};
  if (program.runs_on_gpu()) {
    return runtime::LoadForCuda(std::move(code), source.device, *program.gpu());
  }
  if (program.options().emulate) {
    return runtime::LoadForEmulator(std::move(code), source.device,
                                    program.target(), options);
  }
  return runtime::LoadForCpu(std::move(code), source.host, options);
}

// Placement is the only pass that the interpreter has.
void DumpPlacement(const Program& program) {
  const Options& options = program.options();
  for (const std::string& pass : options.dump_after) {
    if (options.dump && pass == passes::kPassNames.front()) {
      options.dump(pass, ir::ToSource(program.placed()));
    }
  }
}

}  // namespace

struct Executable::State {
  Program program;
  std::optional<passes::Compilation> compilation = {};
  std::optional<runtime::LoadedProgram> loaded = {};
  std::vector<std::string> symbols = {};
  std::vector<passes::Traffic> traffic = {};
  double seconds = 0;
};

absl::StatusOr<Executable> Executable::Build(const Program& program) {
  const Stopwatch stopwatch;
  if (program.runs_on_gpu()) LAMINA_RETURN_IF_ERROR(program.gpu().status());
  auto state = std::make_shared<State>(State{.program = program});
  if (program.options().backend == Backend::kReference) {
    DumpPlacement(program);
  } else {
    LAMINA_ASSIGN_OR_RETURN(state->compilation, Compile(program));
    codegen::Source source = codegen::Generate(state->compilation->module);
    LAMINA_ASSIGN_OR_RETURN(state->loaded, Load(source, program));
    state->symbols = std::move(source.kernels);
    const ir::Module& module = state->compilation->module;
    for (const ir::Function& function : module.functions)
      state->traffic.push_back(passes::PredictTraffic(function, module));
  }
  state->seconds = program.parse_seconds() + stopwatch.Seconds();
  return Executable(std::move(state));
}

const Program& Executable::program() const { return state_->program; }

const passes::Compilation* Executable::compilation() const {
  return state_->compilation ? &*state_->compilation : nullptr;
}

double Executable::compile_seconds() const { return state_->seconds; }

bool Executable::from_cache() const {
  return state_->loaded && state_->loaded->from_cache();
}

absl::StatusOr<bool> Executable::CompileToShareLaunches() const {
  return state_->loaded ? state_->loaded->CompileToShareLaunches() : true;
}

const std::string& Executable::Symbol(int function) const {
  return state_->symbols[function];
}

const passes::Traffic& Executable::Traffic(int function) const {
  return state_->traffic[function];
}

absl::StatusOr<std::unique_ptr<runtime::Simulation>> Executable::Allocate(
    const Job& job, const runtime::Part& part,
    const runtime::Simulation* lender) const {
  const ir::Program& placed = program().placed();
  if (!state_->loaded) return runtime::Interpret(placed, job.bindings);
  return state_->loaded->Start(job.bindings, {.axes = placed.grid.axes,
                                              .threads = job.threads,
                                              .part = part,
                                              .lender = lender});
}

}  // namespace lamina::api
