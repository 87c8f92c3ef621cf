#include "ir/print.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "ir/boundary.h"
#include "ir/expr.h"
#include "ir/expr_printer.h"
#include "ir/index.h"
#include "ir/name_supply.h"
#include "ir/program.h"
#include "ir/spellings.h"
#include "ir/traverse.h"

namespace lamina::ir {
namespace {

constexpr size_t kLongestLine = 65536;

std::optional<Lattice> LatticeOf(Expr target, const Program& program) {
  const Field* field = Find(program.fields, target.name());
  return field ? std::optional(field->staggered) : std::nullopt;
}

std::string EquationLine(const Equation& equation, std::string_view value,
                         const Program& program) {
  return absl::StrCat(ToSource(equation.target, program), " = ", value,
                      equation.region.empty() ? "" : " on ", equation.region);
}

// "(a, b)" from ", a, b", and nothing from nothing.
std::string Arguments(std::string_view list) {
  return list.empty() ? "" : absl::StrCat("(", list.substr(2), ")");
}

// ", outside=...", or nothing for the default.
std::string OutsideSource(const OutsideRules& rules, int axes) {
  const auto name = [](Outside rule) {
    return kOutsideNames[static_cast<int>(rule)];
  };
  if (rules == Outside::kZero) return "";
  if (rules == rules[0][0])
    return absl::StrCat(", outside=", name(rules[0][0]));
  std::vector<std::string> entries;
  entries.reserve(axes);
  for (int axis = 0; axis < axes; ++axis) {
    entries.push_back(absl::StrCat(kAxisNames[axis], ": (",
                                   name(rules[axis][0]), ", ",
                                   name(rules[axis][1]), ")"));
  }
  return absl::StrCat(", outside={", absl::StrJoin(entries, ", "), "}");
}

// Collects lines of source, each after the `let` lines that it needs.
class Writer {
 public:
  explicit Writer(const Program& program) : program_(program) {}

  std::vector<std::string> TakeLines() { return std::move(lines_); }

  void Write(const std::vector<Equation>& equations) {
    std::vector<ExprPrinter::Root> roots;
    roots.reserve(equations.size());
    for (const Equation& equation : equations) {
      roots.push_back({equation.value, LatticeOf(equation.target, program_)});
    }
    const ExprPrinter printer = Prepare(roots);
    for (const Equation& equation : equations) {
      const bool implied =
          equation.every == PeriodOfFrames({equation.target, equation.value});
      Line(EquationLine(equation, printer.Print(equation.value), program_),
           implied ? "" : absl::StrCat(" every ", equation.every));
    }
  }

  void Write(const Equation& equation) { Write(std::vector{equation}); }

  void Write(const Inject& inject) {
    Line("inject ", ToSource(inject.target, program_), " += ",
         WithPeriod(
             inject.value.Is(0)
                 ? "0*" + inject.points
                 : Value(inject.value, LatticeOf(inject.target, program_)),
             inject.every, {inject.target, inject.value}));
  }

  void Write(const Sample& sample) {
    Line("sample ", sample.points, sample.accumulate ? " += " : " = ",
         WithPeriod(Value(sample.value, sample.lattice), sample.every,
                    {sample.value}));
  }

  void Write(const Nest& nest) {
    std::string loops;
    for (const Nest::Loop& loop : nest.loops) {
      absl::StrAppend(&loops, ", ", loop.index, "=", ToString(loop.extent));
    }
    Line("nest ", nest.name, Arguments(loops), " {");
    indent_ += "  ";
    for (const Nest::Update& update : nest.body) {
      Line(ToSource(update.target, program_),
           update.accumulate ? " += " : " = ", Value(update.value));
    }
    Write(EndRepeat{});
  }

  void Write(const Reduce& reduce) {
    Line("reduce ", reduce.name, " = ",
         kReduceNames[static_cast<int>(reduce.op)], "(",
         WithPeriod(Value(reduce.value, reduce.lattice), reduce.every,
                    {reduce.value}),
         ")", reduce.region.empty() ? "" : " on ", reduce.region);
  }

  void Write(const Stop& stop) { Line("stop if ", Value(stop.condition)); }

  void Write(const Repeat& repeat) {
    Line("repeat ", Value(repeat.count), " {");
    indent_ += "  ";
  }

  void Write(EndRepeat /*end*/) {
    if (!indent_.empty()) indent_.resize(indent_.size() - 2);
    Line("}");
  }

  void Write(const Statement& statement) {
    std::visit([this](const auto& value) { Write(value); }, statement);
  }

  void WriteProgram() {
    // Padding may name parameters, and a field may name regions.
    const bool parameters_first = program_.grid.IsPadded();
    const bool regions_first = std::ranges::any_of(
        program_.fields, [](const Field& f) { return !f.regions.empty(); });
    if (parameters_first) WriteAll(program_.parameters);
    if (program_.grid.axes > 0) Write(program_.grid);
    if (program_.has_time) {
      Line("time(dt=", NumberSource(program_.dt), ", steps=", program_.steps,
           program_.backward ? ", direction=backward)" : ")");
    }
    Write(program_.options);
    if (!parameters_first) WriteAll(program_.parameters);
    if (regions_first) WriteAll(program_.regions);
    WriteAll(program_.fields);
    WriteAll(program_.points);
    WriteAll(program_.series);
    if (!regions_first) WriteAll(program_.regions);
    for (const Array& array : program_.arrays) Write(array);
    Line("");
    for (const Statement& statement : program_.statements) Write(statement);
    for (const Plan& plan : program_.plans) Line("\n", ToSource(plan));
  }

 private:
  template <typename... Parts>
  void Line(const Parts&... parts) {
    lines_.push_back(absl::StrCat(indent_, parts...));
  }

  template <typename Declaration>
  void WriteAll(const std::vector<Declaration>& declarations) {
    for (const Declaration& declaration : declarations) Write(declaration);
  }

  void Write(const Parameter& parameter) {
    Line("param ", parameter.name, " = ", NumberSource(parameter.value));
  }

  int64_t PeriodOfFrames(const std::vector<Expr>& parts) const {
    int64_t period = 1;
    for (const Expr read : Collect(parts, Op::kRead)) {
      const Field* field = Find(program_.fields, read.name());
      if (field != nullptr && field->save > 0)
        period = std::lcm(period, field->save);
    }
    return period;
  }

  // Names again a field with frames that folded away, since it decides when the
  // statement runs.
  std::string WithPeriod(std::string value, int64_t every,
                         const std::vector<Expr>& parts) const {
    if (every == 1) return value;
    int64_t named = PeriodOfFrames(parts);
    for (const Field& field : program_.fields) {
      if (field.save == 0 || every % field.save != 0 || named % field.save == 0)
        continue;
      value = absl::StrCat("(", value, ") + 0*", field.name);
      named = std::lcm(named, field.save);
    }
    return value;
  }

  ExprPrinter Prepare(const std::vector<ExprPrinter::Root>& roots) {
    ExprPrinter printer(program_, roots);
    const auto next_name = [this] {
      if (!names_) names_.emplace(program_);
      return names_->Next("part");
    };
    for (const std::string& line : printer.NameParts(next_name)) Line(line);
    return printer;
  }

  std::string Value(Expr e, std::optional<Lattice> location = {}) {
    return Prepare({{e, location}}).Print(e);
  }

  std::string Default(Expr e, std::optional<Lattice> location = {}) {
    return e.Is(0) ? "" : " = " + Value(e, location);
  }

  void Write(const Grid& grid) {
    const auto tuple = [&grid](const auto& values) {
      std::vector<std::string> items(grid.axes);
      for (int axis = 0; axis < grid.axes; ++axis) {
        items[axis] = NumberSource(values[axis]);
      }
      return TupleSource(items);
    };
    std::string pad;
    for (int axis = 0; axis < grid.axes; ++axis) {
      if (!grid.IsPadded(axis)) continue;
      absl::StrAppend(
          &pad, ", ", kAxisNames[axis], ": ",
          TupleSource({Value(grid.pad[axis][0]), Value(grid.pad[axis][1])}));
    }
    Line("grid(shape=", tuple(grid.shape), ", spacing=", tuple(grid.spacing),
         ", origin=", tuple(grid.origin), ", space_order=", grid.space_order,
         ", dtype=", Name(program_.type),
         pad.empty() ? "" : ", pad={" + pad.substr(2) + "}", ")");
  }

  void Write(const Options& options) {
    std::vector<std::string> modes;
    modes.reserve(options.cire_modes.size());
    for (const Located<std::string>& mode : options.cire_modes) {
      modes.push_back(absl::StrCat("'", mode.value, "'"));
    }
    std::vector<std::string> entries;
    if (!modes.empty()) {
      entries.push_back("'cire-mode': " +
                        (modes.size() == 1 ? modes[0] : TupleSource(modes)));
    }
    if (options.expand.value) entries.emplace_back("'expand': True");
    if (options.flip_derivatives) {
      entries.push_back(absl::StrCat(
          "'gpu-flip-derivs': ", *options.flip_derivatives ? "True" : "False"));
    }
    if (options.skip_zeros) {
      entries.push_back(absl::StrCat("'skip-zeros': ",
                                     *options.skip_zeros ? "True" : "False"));
    }
    if (options.zero_threshold) {
      entries.push_back(
          absl::StrFormat("'zero-threshold': %.17g", *options.zero_threshold));
    }
    if (!entries.empty()) Line("options({", absl::StrJoin(entries, ", "), "})");
  }

  void Write(const Field& field) {
    std::string list;
    if (field.time_order > 0) {
      absl::StrAppend(&list, ", time_order=", field.time_order);
    }
    std::vector<std::string> axes;
    for (int axis = 0; axis < kMaxAxes; ++axis) {
      if (field.staggered[axis]) axes.emplace_back(kAxisNames[axis]);
    }
    if (!axes.empty()) {
      list += ", staggered=" + (axes.size() == 1 ? axes[0] : TupleSource(axes));
    }
    if (field.space_order != program_.grid.space_order) {
      absl::StrAppend(&list, ", space_order=", field.space_order);
    }
    list += OutsideSource(field.outside, program_.grid.axes);
    if (field.storage)
      absl::StrAppend(&list, ", storage=", Name(*field.storage));
    if (!field.regions.empty()) list += ", on=" + TupleSource(field.regions);
    axes.clear();
    for (const int axis : field.axes) axes.emplace_back(kAxisNames[axis]);
    if (!axes.empty()) list += ", axes=" + TupleSource(axes);
    if (field.harmonic) list += ", average=harmonic";
    if (field.save > 0) absl::StrAppend(&list, ", save=", field.save);
    Line("field ", field.name, Arguments(list),
         Default(field.initial, field.staggered));
  }

  void Write(const PointSet& points) {
    std::vector<std::string> positions;
    std::vector<std::string> position;
    for (const Expr coordinate : points.at) {
      position.push_back(Value(coordinate));
      if (position.size() == program_.grid.axes) {
        positions.push_back(TupleSource(std::exchange(position, {})));
      }
    }
    std::string list;
    if (!positions.empty()) {
      absl::StrAppend(&list, ", at=[", absl::StrJoin(positions, ", "), "]");
    }
    if (points.interpolation != Interpolation::kLinear) {
      absl::StrAppend(
          &list, ", interpolation=",
          kInterpolationNames[static_cast<int>(points.interpolation)]);
    }
    std::vector<std::string> attributes;
    for (const Attribute& attribute : program_.attributes) {
      if (attribute.points != points.name) continue;
      attributes.push_back(
          absl::StrCat(attribute.name.substr(attribute.name.find('.') + 1),
                       ": ", Value(attribute.initial)));
    }
    if (!attributes.empty())
      list += ", attributes={" + absl::StrJoin(attributes, ", ") + "}";
    Line("points ", points.name, Arguments(list), Default(points.initial));
  }

  void Write(const Series& series) {
    Line("series ", series.name, Default(series.initial));
  }

  void Write(const Region& region) {
    std::string list;
    for (int axis = 0; axis < kMaxAxes; ++axis) {
      const auto& [begin, end] = region.bounds[axis];
      if (!begin && !end) continue;
      absl::StrAppend(&list, ", ", kAxisNames[axis], "=",
                      TupleSource({begin ? Value(*begin) : "None",
                                   end ? Value(*end) : "None"}));
    }
    Line("region ", region.name, list.empty() ? "()" : Arguments(list));
  }

  void Write(const Array& array) {
    std::vector<std::string> shape;
    shape.reserve(array.shape.size());
    for (const Index& extent : array.shape) shape.push_back(ToString(extent));
    Line("array ", array.name, "(shape=", TupleSource(shape),
         ", role=", kRoleNames[static_cast<int>(array.role)],
         ", layout=", LayoutSource(array.layout), ", dtype=", Name(array.type),
         ")", Default(array.initial));
  }

  const Program& program_;
  std::optional<NameSupply> names_;  // Slow to make, and seldom needed.
  std::string indent_;
  std::vector<std::string> lines_;
};

}  // namespace

std::string ToSource(Expr e, const Program& program) {
  return ExprPrinter(program, {{e}}).Print(e, kLongestLine);
}

std::string ToSource(const Equation& equation, const Program& program) {
  const ExprPrinter printer(
      program, {{equation.value, LatticeOf(equation.target, program)}});
  return EquationLine(equation, printer.Print(equation.value, kLongestLine),
                      program);
}

std::vector<std::string> ToSourceLines(const std::vector<Equation>& equations,
                                       const Program& program) {
  Writer writer(program);
  writer.Write(equations);
  return writer.TakeLines();
}

std::string ToSource(const Statement& statement, const Program& program) {
  Writer writer(program);
  writer.Write(statement);
  return absl::StrJoin(writer.TakeLines(), "\n");
}

std::string ToSource(const Program& program) {
  Writer writer(program);
  writer.WriteProgram();
  return absl::StrJoin(writer.TakeLines(), "\n") + "\n";
}

}  // namespace lamina::ir
