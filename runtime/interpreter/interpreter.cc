#include "runtime/interpreter/interpreter.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "ir/accesses.h"
#include "ir/analysis/check_bindings.h"
#include "ir/analysis/evaluate.h"
#include "ir/bindings.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/status_macros.h"
#include "runtime/interpreter/box_expression.h"
#include "runtime/interpreter/fields.h"
#include "runtime/interpreter/nest.h"
#include "runtime/interpreter/points.h"
#include "runtime/interpreter/state.h"
#include "runtime/interpreter/step.h"
#include "runtime/lamina_abi.h"
#include "runtime/simulation.h"

namespace lamina::runtime {
namespace interpreter {
namespace {

// The values of a set, or those of one of its attributes.
void FillPoints(const std::string& name, ir::Expr initial,
                const std::string& points, State& state) {
  Variable& variable = state.variables.at(name);
  const int64_t rows = variable.shape.size() == 2 ? variable.shape[0] : 1;
  const int set = ir::PlaceOfPoints(points, state.program);
  ir::Evaluator value({initial}, state.program, state.bindings);
  for (int64_t row = 0; row < rows; ++row)
    ir::EvaluateAtPoints(value, set, row, state.program, state.bindings,
                         variable.at(0).data() + row * variable.shape.back());
}

lamina_buffer Describe(Variable& variable, int level) {
  lamina_buffer buffer = {.data = variable.at(level).data(),
                          .element_bytes = sizeof(double),
                          .rank = static_cast<int32_t>(variable.shape.size())};
  std::ranges::copy(variable.shape, buffer.extent);
  std::ranges::copy(variable.Strides(), buffer.stride);
  return buffer;
}

class Interpreter : public Simulation {
 public:
  Interpreter(const ir::Program& program, const ir::Bindings& bindings)
      : state_{.program = program,
               .bindings = bindings,
               .variables = DeclareVariables(program, bindings)} {
    for (auto& [name, variable] : state_.variables) {
      for (int level = variable.oldest_level; level <= variable.newest_level;
           ++level) {
        variable.levels.emplace_back(static_cast<size_t>(variable.Elements()));
      }
    }
  }

  absl::Status Write(const std::string& name, int level,
                     const Visitor& fill) override {
    LAMINA_ASSIGN_OR_RETURN(Variable * variable, Find(name, level));
    LAMINA_RETURN_IF_ERROR(fill(Describe(*variable, level)));
    for (double& value : variable->at(level)) value = variable->Rounded(value);
    if (const ir::Field* field = ir::Find(state_.program.fields, name)) {
      ClearOutsideRegions(*field, level, state_);
      HoldEndSamples(*field, level, state_);
    }
    return absl::OkStatus();
  }

  absl::Status Read(const std::string& name, int level,
                    const Visitor& take) override {
    LAMINA_ASSIGN_OR_RETURN(Variable * variable, Find(name, level));
    return take(Describe(*variable, level));
  }

  absl::Status FillDefault(const std::string& name) override {
    const ir::Program& program = state_.program;
    state_.step = 0;
    if (const ir::Field* field = ir::Find(program.fields, name)) {
      FillField(*field, state_);
    } else if (const ir::PointSet* points = ir::Find(program.points, name)) {
      FillPoints(name, points->initial, name, state_);
    } else if (const auto* attribute = ir::Find(program.attributes, name)) {
      FillPoints(name, attribute->initial, attribute->points, state_);
    } else if (const ir::Series* series = ir::Find(program.series, name)) {
      for (double& value : state_.variables.at(name).at(0)) {
        value = state_.Scalar(series->initial);
        ++state_.step;
      }
    } else if (const ir::Array* array = ir::Find(program.arrays, name)) {
      Run(ir::DefaultNest(*array), state_);
    }
    return Find(name, 0).status();
  }

  absl::Status Prepare() override { return absl::OkStatus(); }

  absl::Status Advance(int64_t first, int64_t last) override {
    const int64_t rows = state_.bindings.steps;
    const ir::Program& program = state_.program;
    if ((!program.points.empty() || !program.reductions.empty() ||
         !program.series.empty()) &&
        (first < 0 || last > rows)) {
      return absl::InvalidArgumentError(
          absl::StrCat("cannot run the steps from ", first, " to ", last,
                       ": the points have values for ", rows, " steps"));
    }
    const auto watch = [this](int repeat, int64_t pass,
                              bool after) -> absl::StatusOr<bool> {
      if (after) LAMINA_RETURN_IF_ERROR(Poll());
      return NotePass(repeat, pass, after);
    };
    set_stopped_at(std::nullopt);
    for (int64_t i = first; i < last && !stopped_at(); ++i) {
      state_.step = program.backward ? first + last - 1 - i : i;
      LAMINA_ASSIGN_OR_RETURN(const bool stops, RunStep(state_, watch));
      if (stops) set_stopped_at(state_.step);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<bool> IsFinite(const std::string& name) override {
    LAMINA_ASSIGN_OR_RETURN(const Variable* variable, Find(name, 0));
    return std::ranges::all_of(
        variable->at(0), [](double value) { return std::isfinite(value); });
  }

  std::vector<KernelTime> KernelTimes() override { return {}; }

  int64_t CheckpointBytes() override {
    int64_t total = 0;
    for (const std::span<std::byte> level : Carried())
      total += std::ssize(level);
    return total;
  }

  absl::Status Save(char* checkpoint) override {
    for (const std::span<std::byte> level : Carried()) {
      std::memcpy(checkpoint, level.data(), level.size());
      checkpoint += level.size();
    }
    return absl::OkStatus();
  }

  absl::Status Restore(const char* checkpoint) override {
    for (const std::span<std::byte> level : Carried()) {
      std::memcpy(level.data(), checkpoint, level.size());
      checkpoint += level.size();
    }
    return absl::OkStatus();
  }

 private:
  // The levels that a step leaves for the next.
  std::vector<std::span<std::byte>> Carried() {
    const ir::Program& program = state_.program;
    const std::set<std::string> constant = ir::ConstantFields(program);
    std::vector<std::span<std::byte>> levels;
    for (auto& [name, variable] : state_.variables) {
      const ir::Field* field = ir::Find(program.fields, name);
      if (field != nullptr ? field->taped || constant.contains(name)
                           : ir::Find(program.arrays, name) == nullptr)
        continue;
      for (int level = variable.oldest_level; level <= 0; ++level)
        levels.push_back(std::as_writable_bytes(std::span(variable.at(level))));
    }
    return levels;
  }

  absl::StatusOr<Variable*> Find(const std::string& name, int level) {
    const auto found = state_.variables.find(name);
    if (found == state_.variables.end()) {
      return absl::InvalidArgumentError(
          absl::StrCat("there is no field, array or point set '", name, "'"));
    }
    if (level > 0 || level < found->second.oldest_level) {
      return absl::InvalidArgumentError(
          absl::StrCat("'", name, "' has no time level ", level));
    }
    return &found->second;
  }

  State state_;
};

// The most memory that evaluating any one expression takes.
double ScratchBytes(const ir::Program& program, const ir::Bindings& bindings) {
  double most = 0;
  const auto include = [&most](ir::Expr value, const ir::GridBox& box) {
    if (ir::IsEmpty(box)) return;
    most = std::max(most, BoxExpression(value).PeakBytes(box));
  };
  for (const ir::Field& field : program.fields) {
    include(field.initial, ir::RegionBox("", program, bindings));
  }
  ir::GridBox taps;
  std::fill_n(taps.begin(), program.grid.axes, ir::Interval{.end = kSincTaps});
  for (const ir::Statement& statement : program.statements) {
    if (const auto* equation = std::get_if<ir::Equation>(&statement)) {
      include(equation->value,
              ir::RegionBox(equation->region, program, bindings));
    } else if (const auto* inject = std::get_if<ir::Inject>(&statement)) {
      include(inject->value, ir::GridBox{});
    } else if (const auto* sample = std::get_if<ir::Sample>(&statement)) {
      include(sample->value, taps);
    } else if (const auto* reduce = std::get_if<ir::Reduce>(&statement)) {
      include(reduce->value, ir::RegionBox(reduce->region, program, bindings));
    }
  }
  return most;
}

}  // namespace
}  // namespace interpreter

double InterpreterBytes(const ir::Program& program,
                        const ir::Bindings& bindings) {
  double bytes = interpreter::ScratchBytes(program, bindings);
  for (const auto& [name, variable] :
       interpreter::DeclareVariables(program, bindings)) {
    const int levels = variable.newest_level - variable.oldest_level + 1;
    bytes += variable.Elements() * levels * sizeof(double);
  }
  return bytes;
}

absl::StatusOr<std::unique_ptr<Simulation>> Interpret(
    const ir::Program& program, const ir::Bindings& bindings) {
  LAMINA_RETURN_IF_ERROR(
      ir::CheckBindings(program, bindings, /*checks_mirrors=*/false));
  return std::make_unique<interpreter::Interpreter>(program, bindings);
}

}  // namespace lamina::runtime
