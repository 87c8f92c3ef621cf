#include "api/run/job_warnings.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "api/input.h"
#include "api/job.h"
#include "api/names.h"
#include "api/run/file_warnings.h"
#include "ir/accesses.h"
#include "ir/analysis/evaluate.h"
#include "ir/bindings.h"
#include "ir/boundary.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/location.h"
#include "ir/program.h"

namespace lamina::api {
namespace {

using Kind = Variable::Kind;

// One end of an axis, and the expressions that an odd mirror makes zero there.
class Mirror {
 public:
  Mirror(int axis, int side, const ir::Program& program)
      : axis_(axis), side_(side), program_(program) {}

  bool Cancels(ir::Expr e) {
    if (const auto known = cancels_.find(e); known != cancels_.end())
      return known->second;
    const bool cancels = Decide(e);
    return cancels_[e] = cancels;
  }

  // Of the points, given as points by axes.
  int64_t CountOn(const std::vector<double>& coordinates,
                  const ir::Bindings& bindings) const {
    // In cells. It allows for coordinates that were stored as float32.
    constexpr double kTolerance = 1e-3;
    const double place = Place(bindings);
    int64_t count = 0;
    for (size_t i = axis_; i < coordinates.size(); i += program_.grid.axes) {
      if (std::abs(coordinates[i] - place) <=
          kTolerance * bindings.spacing[axis_])
        ++count;
    }
    return count;
  }

  double Place(const ir::Bindings& bindings) const {
    const auto [before, after] = ir::Padding(axis_, program_, bindings);
    const int64_t node =
        side_ == 0 ? -before : bindings.shape[axis_] - 1 + after;
    return bindings.origin[axis_] +
           static_cast<double>(node) * bindings.spacing[axis_];
  }

 private:
  bool Decide(ir::Expr e) {
    const auto cancels = [this](ir::Expr operand) { return Cancels(operand); };
    switch (e.op()) {
      case ir::Op::kRead: {
        const ir::Field* field = ir::Find(program_.fields, e.name());
        return field != nullptr && field->axes.empty() &&
               field->outside[axis_][side_] == ir::Outside::kOdd &&
               e.offset()[axis_] == 0;
      }
      case ir::Op::kStencil:
        return e.stencil().axis != axis_ && Cancels(e.operand(0));
      case ir::Op::kAdd:
      case ir::Op::kSubtract:
        return std::ranges::all_of(e.operands(), cancels);
      case ir::Op::kMultiply:
        return std::ranges::any_of(e.operands(), cancels);
      case ir::Op::kDivide:
      case ir::Op::kNegate:
        return Cancels(e.operand(0));
      default:
        return false;
    }
  }

  int axis_;
  int side_;
  const ir::Program& program_;
  std::unordered_map<ir::Expr, bool, ir::ExprHash> cancels_;
};

// `e` is what the points are injected into, or what they sample.
void WarnOfMirrors(const std::string& points, ir::Expr e, ir::Location where,
                   const std::string& consequence, const ir::Program& program,
                   const ir::Bindings& bindings,
                   std::vector<absl::Status>& warnings) {
  const int set = ir::PlaceOfPoints(points, program);
  if (bindings.paths.contains(set)) return;
  const std::vector<double>& coordinates = bindings.coordinates[set];
  for (int end = 0; end < 2 * program.grid.axes; ++end) {
    Mirror mirror(end / 2, end % 2, program);
    const int64_t count = mirror.CountOn(coordinates, bindings);
    if (count == 0 || !mirror.Cancels(e)) continue;
    warnings.push_back(ir::UserError(
        where,
        absl::StrFormat(
            "'%s' has %d point%s on the odd mirror at %s = %g, where %s",
            points, count, count == 1 ? "" : "s", ir::kAxisNames[end / 2],
            mirror.Place(bindings), consequence),
        "a field is zero on its odd mirror: move the points inside, by a cell "
        "or so"));
  }
}

int64_t FrameCount(const Variable& frames, int64_t steps,
                   const ir::Program& program) {
  const int64_t save = program.fields[frames.index].save;
  return steps == 0 ? 0 : (steps - 1) / save + 1;
}

absl::Status CheckFrames(const Variable& frames, const ir::Program& program,
                         const Job& job) {
  const ir::Field& field = program.fields[frames.index];
  const Input* input = job.InputFor(frames);
  if (input == nullptr) {
    if (!field.initial.Is(0) ||
        std::ranges::count(WrittenVariables(program), frames) > 0)
      return absl::OkStatus();
    return ir::UserError(field.where,
                         absl::StrCat("nothing gives '", field.name,
                                      "' its frames, so they are zero"),
                         absl::StrCat("give --in ", field.name, "=FILE"));
  }
  const int64_t given = input->shape().front();
  const int64_t used = FrameCount(frames, job.bindings.steps, program);
  // A part of a run may be given the frames of the whole.
  if (given <= used || given == FrameCount(frames, program.steps, program))
    return absl::OkStatus();
  return ir::UserError(
      field.where,
      absl::StrFormat("%s has %d frames, but %d steps with save=%d use only "
                      "the first %d",
                      input->Label(), given, job.bindings.steps, field.save,
                      used),
      "if they were saved at another interval, give `save` that interval");
}

// A series or an attribute with no default is there to be given.
absl::Status CheckTabulated(const Variable& variable,
                            const ir::Program& program, const Job& job) {
  const auto check = [&](const auto& declared) {
    if (!declared.initial.Is(0) || job.InputFor(variable) != nullptr)
      return absl::OkStatus();
    return ir::UserError(declared.where,
                         absl::StrCat("nothing gives '", declared.name,
                                      "' its values, so they are zero"),
                         absl::StrCat("give --in ", declared.name, "=FILE"));
  };
  if (variable.kind == Kind::kSeries)
    return check(program.series[variable.index]);
  if (variable.kind != Kind::kAttribute) return absl::OkStatus();
  return check(program.attributes[variable.index]);
}

// Without its padding, a wavefield cannot carry on as it was.
bool LacksPadding(const BoundInput& bound, const ir::Program& program,
                  const Job& job) {
  const bool resumes = program.backward ? job.end_step() < program.steps
                                        : job.bindings.first_step > 0;
  return resumes && bound.variable.kind == Kind::kField &&
         !ir::ConstantFields(program).contains(bound.variable.name) &&
         bound.input.shape() !=
             ShapeOf(bound.variable, program, job.bindings, /*padded=*/true);
}

}  // namespace

std::vector<absl::Status> SettingWarnings(const ir::Program& program,
                                          const ir::Bindings& bindings) {
  std::vector<absl::Status> warnings;
  if (bindings.dt == 0) {
    warnings.push_back(
        ir::UserError({}, "the time step dt is 0, so time stands still",
                      "give time(dt=...) or --dt a value above 0"));
  }
  for (const ir::Statement& statement : program.statements) {
    if (const auto* inject = std::get_if<ir::Inject>(&statement)) {
      if (inject->taps) continue;  // A dipole is not cancelled by its image.
      WarnOfMirrors(inject->points, inject->target, inject->where,
                    absl::StrCat("injecting into '", inject->target.name(),
                                 "' has no effect"),
                    program, bindings, warnings);
    } else if (const auto* sample = std::get_if<ir::Sample>(&statement)) {
      WarnOfMirrors(sample->points, sample->value, sample->where,
                    "the samples are zero", program, bindings, warnings);
    }
  }
  return warnings;
}

std::vector<absl::Status> InputWarnings(const ir::Program& program,
                                        const Job& job) {
  std::vector<absl::Status> warnings = FileWarnings(program, job);
  for (const BoundInput& bound : job.inputs) {
    if (!LacksPadding(bound, program, job)) continue;
    warnings.push_back(ir::UserError(
        {}, bound.input.Label() + " has no padding, so its edges are extended",
        "to resume a run exactly, write its fields with --keep-pad"));
    break;
  }
  for (const auto& [variable, input] : job.inputs) {
    if (variable.kind != Kind::kCoordinates ||
        !ir::Moves(program.points[variable.index]) ||
        job.bindings.paths.contains(variable.index))
      continue;
    warnings.push_back(ir::UserError(
        program.points[variable.index].where,
        absl::StrCat("'", variable.name,
                     "' moves in the program, but stands still where ",
                     input.Label(), " puts it"),
        "a table or a trace header holds one position a point; give a path as "
        "steps by points by axes, in a .npy file"));
  }
  for (const Variable& variable : DeclaredVariables(program)) {
    if (absl::Status status = CheckTabulated(variable, program, job);
        !status.ok())
      warnings.push_back(std::move(status));
    if (variable.kind != Kind::kFrames || job.bindings.steps == 0) continue;
    const absl::Status status = CheckFrames(variable, program, job);
    if (!status.ok()) warnings.push_back(status);
  }
  return warnings;
}

}  // namespace lamina::api
