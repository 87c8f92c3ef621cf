#include "api/compile.h"

#include <algorithm>
#include <cstddef>
#include <deque>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "api/job.h"
#include "api/names.h"
#include "api/options.h"
#include "api/program.h"
#include "codegen/codegen.h"
#include "io/output_file.h"
#include "ir/bindings.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/module.h"
#include "ir/program.h"
#include "ir/status_macros.h"
#include "ir/target.h"
#include "passes/pipeline.h"
#include "runtime/cuda/nvrtc.h"

namespace lamina::api {
namespace {

constexpr size_t kMostPathValues = 1 << 20;

absl::StatusOr<passes::Compilation> RunPipeline(const ir::Program& placed,
                                                const Program& program) {
  const Options& options = program.options();
  if (options.backend == Backend::kReference) {
    return ir::UserError(
        {}, "the reference target interprets the program and compiles nothing",
        "use --target cpu or --target cuda");
  }
  passes::Hooks hooks;
  if (options.dump) {
    hooks.dump_after = options.dump_after;
    hooks.dump = options.dump;
  }
  if (program.target().is_gpu()) {
    hooks.assemble = [&program](const ir::Module& module) {
      return Assemble(module, program);
    };
  }
  return passes::Compile(placed, program.target(), hooks);
}

ir::Program WithDefaults(ir::Program placed, const ir::Bindings& bindings) {
  placed.grid.shape = bindings.shape;
  placed.grid.spacing = bindings.spacing;
  placed.grid.origin = bindings.origin;
  placed.dt = bindings.dt;
  placed.steps = bindings.steps;
  for (size_t i = 0; i < placed.parameters.size(); ++i) {
    placed.parameters[i].value = bindings.parameters[i];
  }
  for (size_t i = 0; i < placed.points.size(); ++i) {
    if (bindings.paths.contains(static_cast<int>(i))) continue;
    placed.points[i].at.clear();
    for (const double coordinate : bindings.coordinates[i]) {
      placed.points[i].at.push_back(ir::Constant(coordinate));
    }
  }
  return placed;
}

}  // namespace

absl::StatusOr<passes::Compilation> Compile(const Program& program) {
  return RunPipeline(program.placed(), program);
}

absl::StatusOr<passes::Compilation> Compile(const Program& program,
                                            const Job& defaults) {
  for (const auto& [index, path] : defaults.bindings.paths) {
    const ir::PointSet& points = program.placed().points[index];
    const auto is_its_input = [&](const BoundInput& bound) {
      return bound.variable.kind == Variable::Kind::kCoordinates &&
             bound.variable.name == points.name;
    };
    if (path.size() <= kMostPathValues &&
        std::ranges::none_of(defaults.inputs, is_its_input))
      continue;
    return ir::UserError(
        points.where,
        absl::StrCat("the source cannot hold the path of '", points.name,
                     "', which is from a file or has over ", kMostPathValues,
                     " coordinates"),
        "give the points fixed positions here, and their path to move_points");
  }
  return RunPipeline(WithDefaults(program.placed(), defaults.bindings),
                     program);
}

absl::StatusOr<std::vector<ir::KernelResources>> Assemble(
    const ir::Module& module, const Program& program) {
  const codegen::Source source = codegen::Generate(module);
  const int capability = module.target.compute_capability;
  LAMINA_ASSIGN_OR_RETURN(
      const runtime::Cubin cubin,
      program.gpu().ok()
          ? runtime::CompileCubin(source.device, capability,
                                  (*program.gpu())->driver_version())
          : runtime::CompileCubin(source.device, capability));
  std::vector<ir::KernelResources> resources;
  for (int i = 0; i < module.functions.size(); ++i) {
    const auto found = cubin.resources.find(source.kernels[module.Leader(i)]);
    if (found == cubin.resources.end()) {
      return absl::InternalError(absl::StrCat(
          "the CUDA assembler gave no figures for ", source.kernels[i]));
    }
    resources.push_back(found->second);
  }
  return resources;
}

absl::StatusOr<std::vector<std::string>> WriteSource(
    const passes::Compilation& compilation, std::string_view name,
    std::string_view folder, const std::vector<std::string>& inputs) {
  return WriteFiles(codegen::GenerateFiles(compilation.module, name), folder,
                    inputs);
}

absl::StatusOr<std::vector<std::string>> WriteFiles(
    const std::vector<codegen::File>& files, std::string_view folder,
    const std::vector<std::string>& inputs) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) {
    return ir::UserError({},
                         absl::StrCat("cannot make the folder '", folder,
                                      "': ", error.message()),
                         "choose another path");
  }
  std::vector<std::string> paths;
  std::deque<io::OutputFile> outputs;
  std::vector<io::OutputFile*> written;
  for (const codegen::File& file : files) {
    paths.push_back(std::filesystem::path(folder) / file.name);
    LAMINA_RETURN_IF_ERROR(io::CheckNotAnInput(paths.back(), inputs));
    LAMINA_ASSIGN_OR_RETURN(io::OutputFile output,
                            io::OutputFile::Open(paths.back()));
    LAMINA_RETURN_IF_ERROR(output.Write(file.text));
    written.push_back(&outputs.emplace_back(std::move(output)));
  }
  LAMINA_RETURN_IF_ERROR(io::OutputFile::CommitAll(written));
  return paths;
}

}  // namespace lamina::api
