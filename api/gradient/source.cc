#include "api/gradient/source.h"

#include <algorithm>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "api/compile.h"
#include "api/gradient/adjoint.h"
#include "api/gradient/options.h"
#include "api/gradient/subject.h"
#include "api/job.h"
#include "api/names.h"
#include "api/program.h"
#include "codegen/codegen.h"
#include "codegen/print_gradient.h"
#include "ir/accesses.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/status_macros.h"
#include "ir/traverse.h"
#include "passes/adjoint/adjoint_programs.h"
#include "passes/adjoint/declarations.h"
#include "passes/adjoint/question.h"
#include "passes/pipeline.h"

namespace lamina::api {
namespace {

using Kind = Variable::Kind;
using Wiring = codegen::GradientWiring;
using Link = Wiring::Link;
using Holds = passes::Rows::Holds;

// The slope of a default by a parameter, as a variable of `reverse`.
struct Slope {
  std::string parameter, source, values;
};

// For the defaults of points, attributes and series, which the host computes.
std::vector<Slope> AddSlopes(const Subject& subject,
                             passes::AdjointPrograms& programs) {
  std::vector<Slope> slopes;
  passes::Declarations scope(programs.reverse);
  const auto add = [&](const std::string& parameter, const auto& sources,
                       auto& declarations) {
    for (auto one : sources) {
      const std::string source = one.name;
      one.initial = SlopeOf(one.initial, parameter);
      if (!programs.row_gradients.contains(source) || one.initial.Is(0) ||
          !subject.question.UsesDefault(source))
        continue;
      one.name = scope.Name(source + "_slope");
      if constexpr (requires { one.points; })
        one.points = programs.row_gradients.at(source);
      if constexpr (requires { one.at; }) {
        one.at.assign(scope.axes(), ir::Expr());
        programs.rows[one.name] = {source, Holds::kRelayed};
      }
      slopes.push_back({parameter, source, one.name});
      declarations.push_back(std::move(one));
    }
  };
  for (const Variable& input : subject.inputs) {
    if (input.kind != Kind::kParameter) continue;
    add(input.name, programs.forward.points, programs.reverse.points);
    add(input.name, programs.forward.attributes, programs.reverse.attributes);
    add(input.name, programs.forward.series, programs.reverse.series);
  }
  return slopes;
}

std::string OriginOf(const ir::PointSet& points, const passes::Rows& rows) {
  if (!points.initial.Is(0) && rows.holds == Holds::kRelayed) return "fallback";
  return rows.holds == Holds::kSeed            ? "seed"
         : rows.holds == Holds::kInitialValues ? "start"
         : rows.holds == Holds::kFinalValues   ? "end"
                                               : "zeros";
}

std::vector<Link> LinksOf(const ir::Program& derived,
                          const passes::AdjointPrograms& programs) {
  const ir::Program& forward = programs.forward;
  std::vector<Link> links;
  for (const Variable& variable : DeclaredVariables(derived)) {
    const std::string& name = variable.name;
    if (variable.kind == Kind::kFrames) continue;
    if (variable.kind == Kind::kPointValues) {
      const passes::Rows& rows = programs.rows.at(name);
      const ir::PointSet* source =
          ir::Find(forward.points, ir::OwnerOf(rows.source));
      links.push_back({name, OriginOf(derived.points[variable.index], rows),
                       rows.source, 0,
                       forward.backward ? -rows.delay : rows.delay,
                       source == nullptr
                           ? -1
                           : static_cast<int>(source - forward.points.data())});
    } else if (variable.is_table()) {
      const bool is_slope = !FindVariable(name, forward).ok();
      links.push_back({name, is_slope ? "fallback" : "start", name});
    } else if (&derived == &programs.finish && programs.handed.contains(name)) {
      links.push_back({name, "adjoint", programs.handed.at(name).first,
                       programs.handed.at(name).second});
    } else if (ir::Find(forward.fields, name) != nullptr ||
               ir::Find(forward.arrays, name) != nullptr) {
      links.push_back({name, "start", name});
    }
    for (const auto& [output, seeded] : programs.seeds) {
      if (seeded == name && &derived == &programs.reverse)
        links.push_back({name, "seed", output.first, output.second});
    }
  }
  return links;
}

std::vector<int> ProfileOf(const Variable& variable,
                           const ir::Program& program) {
  // An attribute's gradient comes with a row for each step.
  if (variable.kind == Kind::kAttribute) return {1};
  return variable.is_field() ? program.fields[variable.index].axes
                             : std::vector<int>{};
}

Wiring::Frames FramesOf(const ir::Field& field, const Subject& subject,
                        const passes::AdjointPrograms& programs) {
  const passes::Question& question = subject.question;
  const std::string& name = field.name;
  Wiring::Frames frames = {name, field.save, !question.UsesDefault(name),
                           question.outputs.contains({name, 0}),
                           question.inputs.contains(name)};
  if (programs.seeds.contains({name, 0}))
    frames.adjoint = programs.seeds.at({name, 0});
  if (programs.row_gradients.contains(name))
    frames.adjoint = programs.row_gradients.at(name);
  if (const auto sum = programs.frame_sums.find(name);
      sum != programs.frame_sums.end() &&
      ir::Find(programs.finish.fields, sum->second) != nullptr)
    frames.sum = sum->second;
  return frames;
}

std::vector<Wiring::Part> PartsOf(const Variable& input,
                                  const std::vector<Slope>& slopes,
                                  const passes::AdjointPrograms& programs) {
  std::vector<Wiring::Part> parts;
  const auto add = [&](const std::string& part, const std::string& times,
                       bool in_reverse) {
    parts.push_back({input.name, input.level, part, times, in_reverse,
                     input.kind == Kind::kParameter,
                     ProfileOf(input, programs.forward)});
  };
  if (programs.row_gradients.contains(input.name))
    add(programs.row_gradients.at(input.name), "", true);
  for (const Slope& slope : slopes) {
    if (slope.parameter == input.name)
      add(programs.row_gradients.at(slope.source), slope.values, true);
  }
  for (auto [at, end] =
           programs.gradients.equal_range({input.name, input.level});
       at != end; ++at)
    add(at->second, "", false);
  if (parts.empty()) add("", "", false);
  return parts;
}

void AddTape(const passes::AdjointPrograms& programs, Wiring& wiring) {
  for (const auto& [name, period, repeat] : programs.tape)
    wiring.tape.push_back({name, period, repeat});
  for (const auto& [repeat, from, to] : programs.taped_rows)
    wiring.relays.push_back({from, to, repeat, /*from_row=*/true});
  for (const auto& [repeat, from, to] : programs.handed_sums)
    wiring.relays.push_back(
        {from, to, programs.repeats[repeat], /*from_row=*/false});
  for (const ir::PointSet& points : programs.forward.points) {
    if (ir::IsSampled(points.name, programs.forward) &&
        ir::IsInjected(points.name, programs.forward))
      wiring.feedback.push_back(points.name);
  }
}

Wiring WiringOf(const passes::AdjointPrograms& programs, const Subject& subject,
                const std::vector<Slope>& slopes) {
  const ir::Program& forward = programs.forward;
  Wiring wiring = {.reverse = LinksOf(programs.reverse, programs),
                   .finish = LinksOf(programs.finish, programs),
                   .repeats = programs.repeats,
                   .least_shape = programs.shapes.least,
                   .most_shape = programs.shapes.most,
                   .backward = forward.backward,
                   .can_stop = ir::CanStop(forward),
                   .real_bytes = ir::Bytes(forward.type),
                   .axes = forward.grid.axes,
                   .sets = static_cast<int>(forward.points.size())};
  for (const ir::Field& field : programs.reverse.fields) {
    if (field.axes.empty()) wiring.grid_field = field.name;
  }
  for (const Variable& variable : DeclaredVariables(forward)) {
    if (subject.question.UsesDefault(variable.name))
      wiring.forward.push_back({variable.name, "fallback"});
    if (variable.kind == Kind::kFrames) {
      wiring.frames.push_back(
          FramesOf(forward.fields[variable.index], subject, programs));
      continue;
    }
    for (int level = 0; -level < LevelCount(variable, forward); --level) {
      if (subject.question.given.contains({variable.name, level}))
        wiring.forward.push_back({variable.name, "input", "", level});
    }
  }
  for (const Variable& output : subject.outputs) {
    if (output.kind != Kind::kFrames)
      wiring.outputs.push_back({output.name, output.level, output.has_rows(),
                                ProfileOf(output, forward)});
  }
  for (const Variable& input : subject.inputs) {
    if (input.kind != Kind::kFrames)
      std::ranges::move(PartsOf(input, slopes, programs),
                        std::back_inserter(wiring.gradients));
  }
  AddTape(programs, wiring);
  return wiring;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> WriteGradientSource(
    const Program& program, Job job, const GradientOptions& options,
    std::string_view name, std::string_view folder,
    const std::vector<std::string>& inputs,
    std::vector<absl::Status>& warnings) {
  if (!options.scratch.empty() || options.tape_bits > 0) {
    return ir::UserError(
        {}, "generated source cannot use --scratch or --tape-bits",
        "bound its tape with --memory or --every, or use the C interface: see "
        "lamina_run_differentiate");
  }
  // In generated code each default is a plain number, and points can move.
  job.followed.clear();
  LAMINA_ASSIGN_OR_RETURN(Subject subject, FindSubject(program, job, options));
  passes::Question& question = subject.question;
  question.near_end = passes::Question().near_end;
  for (const Variable& variable : DeclaredVariables(program.placed())) {
    if (!question.inputs.contains(variable.name) &&
        question.UsesDefault(variable.name))
      continue;
    for (int level = 0; -level < LevelCount(variable, program.placed());
         --level)
      question.given.emplace(variable.name, level);
  }
  LAMINA_ASSIGN_OR_RETURN(passes::AdjointPrograms programs,
                          Derive(program, question));
  // Values pass between the programs as bytes.
  programs.finish.type = programs.reverse.type;
  for (const ir::PointSet& points : program.placed().points) {
    if (!ir::Moves(points) || !programs.active.contains(points.name) ||
        ir::IsSampled(points.name, program.placed()) ||
        ir::IsInjected(points.name, program.placed()))
      continue;
    return ir::UserError(
        points.where,
        absl::StrCat("generated source keeps no path for '", points.name,
                     "', which no statement uses"),
        "leave it out of the objective");
  }
  warnings = WarnOfZeroGradients(programs, program, subject, job);
  const std::vector<Slope> slopes = AddSlopes(subject, programs);
  Wiring wiring = WiringOf(programs, subject, slopes);
  wiring.memory = options.memory;
  std::vector<codegen::File> files =
      codegen::GenerateGradientFiles(wiring, name);
  for (const auto& [derived, suffix] :
       {std::pair{&programs.forward, "_forward"},
        {&programs.reverse, "_reverse"},
        {&programs.finish, "_finish"}}) {
    Job own = job;
    if (derived != &programs.forward) {
      own = DerivedJob(*derived, programs, job);
      own.bindings.paths.clear();  // They get the forward run's.
    }
    LAMINA_ASSIGN_OR_RETURN(const passes::Compilation compilation,
                            Compile(program.With(*derived), own));
    std::ranges::move(codegen::GenerateGradientPart(compilation.module,
                                                    absl::StrCat(name, suffix)),
                      std::back_inserter(files));
  }
  return WriteFiles(files, folder, inputs);
}

}  // namespace lamina::api
