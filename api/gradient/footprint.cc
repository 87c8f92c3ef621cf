#include "api/gradient/footprint.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <numeric>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "api/gradient/adjoint.h"
#include "api/gradient/subject.h"
#include "api/gradient/tape_plan.h"
#include "api/job.h"
#include "api/names.h"
#include "api/report/sizes.h"
#include "ir/accesses.h"
#include "ir/analysis/evaluate.h"
#include "ir/module.h"
#include "ir/program.h"
#include "passes/adjoint/adjoint_programs.h"
#include "passes/pipeline.h"
#include "runtime/interpreter/interpreter.h"

namespace lamina::api {
namespace {

using Kind = Variable::Kind;

constexpr double kMiB = 1 << 20;
// For threads, loaded code and file buffers.
constexpr double kOverhead = 12 * kMiB;

double Elements(const std::vector<int64_t>& shape) {
  return std::accumulate(shape.begin(), shape.end(), 1.0,
                         std::multiplies<double>());
}

// A large allocation takes whole huge pages.
double Mapped(double bytes) {
  return bytes < 2 * kMiB ? bytes : bytes + 2 * kMiB;
}

// The most of the grid that one rank holds, with halos of this width.
double ShareOf(const ir::Program& program, const Job& job,
               const ir::Halo& halo) {
  double share = 1;
  for (size_t axis = 0; axis < job.topology.size(); ++axis) {
    const auto size = static_cast<double>(
        ir::PaddedSize(static_cast<int>(axis), program, job.bindings));
    // Rows are rounded up to cache lines.
    const double rim = halo.before[axis] + halo.after[axis] +
                       (axis + 1 == job.topology.size() ? 32 : 0);
    share *= (std::ceil(size / job.topology[axis]) + rim) / (size + rim);
  }
  return share;
}

struct Held {
  double total = 0;
  std::map<std::string, double> buffers = {};  // With all their levels.
};

Held HeldBy(const ir::Program& program, const passes::Compilation* compiled,
            const Job& job) {
  Held held;
  if (compiled == nullptr) {
    held.total = runtime::InterpreterBytes(program, job.bindings);
    double points = 1;
    for (int axis = 0; axis < program.grid.axes; ++axis)
      points *=
          static_cast<double>(ir::PaddedSize(axis, program, job.bindings));
    for (const ir::Field& field : program.fields)
      held.buffers[field.name] =
          sizeof(double) * points * (field.time_order + 1);
    for (const ir::Array& array : program.arrays)
      held.buffers[array.name] =
          sizeof(double) *
          Elements(ir::ArrayShape(array, program, job.bindings));
    return held;
  }
  const ir::Module& module = compiled->module;
  const Sizes sizes(module, job.bindings);
  const double share = ShareOf(program, job, module.halo);
  for (const ir::Function& function : module.functions)
    held.total =
        std::max(held.total, sizes.Of(function.scratch_bytes) * job.threads);
  for (const ir::Allocation& allocation : module.allocations) {
    const ir::Buffer& buffer = allocation.buffer;
    const double level =
        sizes.Of(allocation.storage.elements) * ir::Bytes(buffer.type) *
        (buffer.on_grid() && buffer.regions.empty() ? share : 1);
    held.buffers[buffer.name] = level * buffer.slots;
    held.total += Mapped(level) * buffer.slots;
  }
  return held;
}

// How often the body of each repeat can run in one step.
std::vector<double> MostPasses(const ir::Program& program, const Job& job) {
  std::vector<double> passes, open = {1};
  for (const ir::Statement& statement : program.statements) {
    if (const auto* repeat = std::get_if<ir::Repeat>(&statement))
      open.push_back(passes.emplace_back(
          open.back() * ir::Evaluate(repeat->count, program, job.bindings)));
    if (std::holds_alternative<ir::EndRepeat>(statement)) open.pop_back();
  }
  return passes;
}

// Seeds, residuals, copies of starting values and gradients are doubles.
void AddHostBytes(const passes::AdjointPrograms& programs,
                  const Subject& subject, const Job& job,
                  Footprint& footprint) {
  const ir::Program& program = programs.forward;
  const double share = ShareOf(program, job, {});
  const auto bytes = [&](const Variable& variable, bool one_frame) {
    if (variable.kind == Kind::kParameter) return 0.0;
    std::vector<int64_t> shape =
        ShapeOf(variable, program, job.bindings, /*padded=*/true);
    if (variable.kind == Kind::kFrames && one_frame) shape.front() = 1;
    return sizeof(double) * Elements(shape) * (variable.is_field() ? share : 1);
  };
  double kept = 0, passing = 0;
  for (const Variable& output : subject.outputs) {
    kept += bytes(output, /*one_frame=*/false);
    passing = std::max(passing, 3 * bytes(output, /*one_frame=*/true));
  }
  double gradient = 0;
  for (const Variable& input : subject.inputs) {
    double& most = input.kind == Kind::kField ? gradient : passing;
    most = std::max(most, (input.kind == Kind::kField ? 1 : 3) *
                              bytes(input, /*one_frame=*/true));
  }
  footprint.finish += Mapped(gradient);
  for (const Variable& written : WrittenVariables(program)) {
    if (ir::Find(programs.finish.fields, written.name) != nullptr ||
        ir::Find(programs.finish.arrays, written.name) != nullptr)
      kept += bytes(written, /*one_frame=*/true);
  }
  footprint.fixed += kept + passing;
}

}  // namespace

Footprint FootprintOf(const passes::AdjointPrograms& programs,
                      const Compilations& compiled, const Subject& subject,
                      const Job& job) {
  const ir::Program& program = programs.forward;
  Held forward = HeldBy(program, compiled[0], job);
  const double running =
      forward.total + HeldBy(programs.reverse, compiled[1],
                             DerivedJob(programs.reverse, programs, job))
                          .total;
  const double finish = HeldBy(programs.finish, compiled[2],
                               DerivedJob(programs.finish, programs, job))
                            .total;
  Footprint footprint = {kOverhead + running, finish, running + finish};
  AddHostBytes(programs, subject, job, footprint);
  const std::set<std::string> constant = ir::ConstantFields(program);
  for (const ir::Field& field : program.fields) {
    if (!field.taped && !constant.contains(field.name))
      footprint.checkpoint += forward.buffers[field.name];
  }
  for (const ir::Array& array : program.arrays)
    footprint.checkpoint += forward.buffers[array.name];
  footprint.checkpoint = Mapped(footprint.checkpoint);

  const std::vector<double> passes = MostPasses(program, job);
  for (const int repeat : programs.repeats)
    footprint.passes += kBytesOfAPass * passes[repeat];
  for (const passes::Relay& relay : programs.taped_rows) {
    const Variable points = FindVariable(relay.from, program).value();
    footprint.passes +=
        sizeof(double) * passes[relay.repeat] *
        static_cast<double>(ShapeOf(points, program, job.bindings).back());
  }
  for (const auto& [name, period, repeat] : programs.tape) {
    const ir::Array* array = ir::Find(program.arrays, name);
    const int element = compiled[0] == nullptr
                            ? int{sizeof(double)}
                            : ir::Bytes(array ? array->type : program.type);
    // Whole blocks, for packing.
    const double frame = std::ceil(forward.buffers[name] / 512) * 512;
    if (repeat < 0) {
      footprint.tracks.push_back({frame, element, period, array == nullptr});
    } else {
      footprint.passes += frame * passes[repeat];
    }
  }
  return footprint;
}

}  // namespace lamina::api
