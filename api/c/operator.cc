#include "api/c/operator.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "api/c/guard.h"
#include "api/compile.h"
#include "api/executable.h"
#include "api/names.h"
#include "api/options.h"
#include "api/program.h"
#include "frontend/imports.h"
#include "ir/accesses.h"
#include "ir/diagnostic.h"
#include "ir/program.h"
#include "ir/status_macros.h"
#include "nlohmann/json.hpp"
#include "passes/pipeline.h"

namespace lamina::api::c {
namespace {

using Json = nlohmann::json;
using Names = std::vector<std::string>;

constexpr size_t kMostVariants = 8;

std::string Print(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Names Render(const std::vector<absl::Status>& warnings, const Source& source) {
  Names texts;
  texts.reserve(warnings.size());
  for (const absl::Status& warning : warnings) {
    texts.push_back(
        ir::RenderDiagnostic(warning, source.file, source.text, "warning"));
  }
  return texts;
}

// With their older levels.
Names Spellings(const std::vector<Variable>& variables,
                const ir::Program& program) {
  Names names;
  for (const Variable& variable : variables) {
    std::string name = variable.name;
    for (int level = 0; level < LevelCount(variable, program); ++level) {
      names.push_back(name);
      name += program.backward ? ".forward" : ".backward";
    }
  }
  return names;
}

std::string Describe(const Program& parsed, const Names& warnings) {
  const ir::Program& program = parsed.placed();
  Names parameters;
  parameters.reserve(program.parameters.size());
  for (const ir::Parameter& parameter : program.parameters) {
    parameters.push_back(parameter.name);
  }
  Names variables = Spellings(DeclaredVariables(program), program);
  for (const ir::PointSet& points : program.points) {
    variables.push_back(points.name + ".coordinates");
  }
  return Print(
      {{"parameters", parameters},
       {"variables", variables},
       {"written", Spellings(WrittenVariables(program), program)},
       {"can_stop", ir::CanStop(program)},
       {"devices",
        parsed.runs_on_gpu() ? Json(parsed.options().devices) : Json()},
       {"imports", parsed.imports().texts},
       {"lists", parsed.lists()},
       {"warnings", warnings}});
}

// The option `imports` holds files as a description lists them.
absl::Status TakeImports(Options& options, frontend::Imports& imports) {
  const auto is_imports = [](const auto& key) {
    return key.first == "imports";
  };
  const auto given = std::ranges::find_if(options.keys, is_imports);
  if (given == options.keys.end()) return absl::OkStatus();
  const Json texts = Json::parse(given->second, nullptr, false);
  if (!texts.is_object() ||
      !std::all_of(texts.begin(), texts.end(), std::mem_fn(&Json::is_string))) {
    return ir::UserError({},
                         "the option 'imports' is not a JSON object of texts",
                         R"(write it as in {"operators.stencil": "def ..."})");
  }
  texts.get_to(imports.texts);
  std::erase_if(options.keys, is_imports);
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const Operator>> Build(const Source& source,
                                                      Program program) {
  Operator op = {.file = std::string(source.file),
                 .program = std::move(program)};
  std::vector<absl::Status> warnings;
  if (op.program.runs_on_gpu() && !op.program.gpu().ok()) {
    LAMINA_ASSIGN_OR_RETURN(const auto compilation, api::Compile(op.program));
    warnings = compilation.warnings;
  } else {
    LAMINA_ASSIGN_OR_RETURN(op.executable, Executable::Build(op.program));
    if (const auto* compilation = op.executable->compilation()) {
      warnings = compilation->warnings;
    }
  }
  warnings.insert(warnings.begin(), op.program.warnings().begin(),
                  op.program.warnings().end());
  op.description = Describe(op.program, Render(warnings, source));
  return std::make_shared<const Operator>(std::move(op));
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Operator>> Operator::Compile(
    const Source& source, const Options& options) {
  Options rest = options;
  frontend::Imports imports = {.file = std::string(source.file)};
  LAMINA_RETURN_IF_ERROR(TakeImports(rest, imports));
  LAMINA_ASSIGN_OR_RETURN(
      Program program, Program::Parse(source.text, rest, std::move(imports)));
  return Build(source, std::move(program));
}

absl::StatusOr<std::shared_ptr<const Operator>> Operator::Fitted(
    const Program& other) const {
  const std::scoped_lock lock(variants->mutex);
  auto& kept = variants->kept;
  for (const auto& variant : kept) {
    if (variant->HasPeriodsOf(other)) return variant;
  }
  LAMINA_ASSIGN_OR_RETURN(auto variant, Build(source(), other));
  if (kept.size() == kMostVariants) kept.erase(kept.begin());
  return kept.emplace_back(std::move(variant));
}

std::string WarningsToJson(const std::vector<absl::Status>& warnings,
                           const Source& source) {
  return Print(Render(warnings, source));
}

}  // namespace lamina::api::c
