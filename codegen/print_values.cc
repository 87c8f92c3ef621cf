#include "codegen/print_values.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "codegen/print_expr.h"
#include "codegen/writer.h"
#include "ir/analysis/evaluate.h"
#include "ir/bindings.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/module.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/stage.h"
#include "ir/time_tiles.h"
#include "ir/traverse.h"

namespace lamina::codegen {
namespace {

using absl::StrCat;
using ir::Expr;
using ir::Index;

template <typename Values>
std::vector<std::string> Literals(const Values& values) {
  std::vector<std::string> literals;
  literals.reserve(values.size());
  for (const double value : values)
    literals.push_back(Literal(value, ir::ScalarType::kFloat64));
  return literals;
}

// Defines an array if there is anything in it, and returns a pointer to it.
std::string Table(std::string_view type, const std::string& name,
                  const std::vector<std::string>& items, Writer& out) {
  if (items.empty()) return "nullptr";
  out.Line(out.List(StrCat(type, " const ", name, "[] = {"), items), "};");
  return name;
}

// The members of `values`, and the statements that set them.
class ValueList {
 public:
  explicit ValueList(ExprPrinter& print) : print_(print) {}

  void Integer(const Index& variable, const std::string& value) {
    Set("i64", print_.Integer(variable), value);
  }
  void Real(Expr symbol, const std::string& value) {
    Set("double", print_.Value(symbol), value);
  }

  // Shared subexpressions get locals, so that the text stays as small as the
  // DAG.
  std::string Compute(Expr e) {
    ir::ExprMap<int> uses;
    for (const Expr node : ir::PostOrder({e})) {
      for (const Expr operand : node.operands()) ++uses[operand];
    }
    ir::ExprMap<Expr> named;
    for (const Expr node : ir::PostOrder({e})) {
      std::vector<Expr> operands = node.operands();
      for (Expr& operand : operands) operand = named.at(operand);
      Expr value = ir::WithOperands(node, operands);
      if (!operands.empty() && (uses[node] > 1 || value.depth() > 16)) {
        const Expr part = ir::Symbol(StrCat(".part", members.size()));
        Real(part, print_.Value(value));
        value = part;
      }
      named.emplace(node, value);
    }
    return print_.Value(named.at(e));
  }

  std::vector<std::string> members;
  std::vector<std::string> statements;

 private:
  void Set(std::string_view type, const std::string& member,
           const std::string& value) {
    members.push_back(
        StrCat(type, " ", member.substr(member.find('.') + 1), ";"));
    statements.push_back(StrCat(member, " = ", value, ";"));
  }

  ExprPrinter& print_;
};

void BindAxis(int axis, const ir::Module& module, ExprPrinter& print,
              ValueList& values) {
  const auto of = [axis](std::string_view member) {
    return StrCat("setup.", member, "[", axis, "]");
  };
  const Index before = ir::PadSize(axis, 0);
  const Index whole = before + ir::InnerSize(axis) + ir::PadSize(axis, 1);
  values.Integer(ir::InnerSize(axis), of("shape"));
  for (int side = 0; side < 2; ++side) {
    const Expr cells = module.program.grid.pad[axis][side];
    values.Integer(
        ir::PadSize(axis, side),
        cells.Is(0) ? "0" : StrCat("whole(", values.Compute(cells), ")"));
  }
  if (!module.target.distributed) {
    values.Integer(ir::GridSize(axis), print.Integer(whole));
    values.Integer(ir::FirstCell(axis), print.Integer(-before));
    return;
  }
  values.Integer(ir::GridSize(axis), of("part_extent"));
  values.Integer(ir::FirstCell(axis),
                 StrCat(of("part_offset"), " - ", print.Integer(before)));
  values.Integer(ir::HoldsEnd(axis, 0), of("part_offset") + " == 0");
  values.Integer(ir::HoldsEnd(axis, 1),
                 StrCat(of("part_offset"), " + ", of("part_extent"),
                        " == ", print.Integer(whole)));
}

void BindRegion(const ir::Region& region, const ir::Module& module,
                ExprPrinter& print, ValueList& values) {
  for (int axis = 0; axis < module.program.grid.axes; ++axis) {
    const std::string size = print.Integer(ir::GridSize(axis));
    const auto bound = [&](const std::optional<Expr>& given,
                           const std::string& otherwise) {
      if (!given) return otherwise;
      const std::string value = values.Compute(*given);
      if (!module.target.distributed)
        return StrCat("slice_bound(", value, ", ", size, ")");
      const Index before = ir::PadSize(axis, 0);
      return StrCat(
          "imin(imax(slice_bound(", value, ", ",
          print.Integer(before + ir::InnerSize(axis) + ir::PadSize(axis, 1)),
          ") - setup.part_offset[", axis, "], 0), ", size, ")");
    };
    const ir::Range range = ir::RegionRange(region.name, axis);
    values.Integer(range.begin, bound(region.bounds[axis].begin, "0"));
    const std::string end = bound(region.bounds[axis].end, size);
    values.Integer(range.end,
                   StrCat("imax(", print.Integer(range.begin), ", ", end, ")"));
  }
}

}  // namespace

void PrintDefaultSetup(const ir::Program& program, Writer& out) {
  const ir::Bindings defaults = ir::DefaultBindings(program);
  std::vector<std::string> counts, coordinates;
  for (const std::vector<double>& points : defaults.coordinates) {
    counts.push_back(StrCat(points.size() / program.grid.axes));
    coordinates.push_back(Table("double",
                                StrCat("kCoordinates", coordinates.size()),
                                Literals(points), out));
  }
  const std::vector<std::string> tables = {
      Table("double", "kParameters", Literals(defaults.parameters), out),
      Table("int64_t", "kPointCounts", counts, out),
      Table("const double*", "kCoordinates", coordinates, out)};
  out.Line(
      out.List(
          "const lamina_setup kDefaults = {",
          {StrCat("{", absl::StrJoin(defaults.shape, ", "), "}"),
           StrCat("{", absl::StrJoin(Literals(defaults.spacing), ", "), "}"),
           StrCat("{", absl::StrJoin(Literals(defaults.origin), ", "), "}"),
           Literal(defaults.dt, ir::ScalarType::kFloat64),
           StrCat(defaults.steps), "0", absl::StrJoin(tables, ", "), "{}, {}"}),
      "};\n");
}

void PrintValues(const ir::Module& module, ExprPrinter& print, Writer& out) {
  const ir::Program& program = module.program;
  ValueList values(print);
  values.Integer(ir::StepCount(), "setup.steps");
  values.Real(ir::TimeStep(), "setup.dt");
  for (int axis = 0; axis < program.grid.axes; ++axis) {
    values.Real(ir::Spacing(axis), StrCat("setup.spacing[", axis, "]"));
    values.Real(ir::Origin(axis), StrCat("setup.origin[", axis, "]"));
  }
  // Scratch memory is sized for a tile that is the whole grid.
  const bool clips = module.tiles || module.target.distributed;
  for (int axis = 0; clips && axis <= ir::kTiledAxes; ++axis) {
    const ir::Range range =
        axis < ir::kTiledAxes ? ir::TileRange(axis) : ir::TilePoints();
    values.Integer(range.begin, "-kUnbounded");
    values.Integer(range.end, "kUnbounded");
  }
  for (int i = 0; i < program.parameters.size(); ++i) {
    const std::string& name = program.parameters[i].name;
    values.Real(ir::Symbol(name), StrCat("setup.parameters[", i, "]"));
    if (!program.arrays.empty())
      values.Integer(Index::Variable(name),
                     StrCat("whole(setup.parameters[", i, "])"));
  }
  for (int i = 0; i < program.points.size(); ++i) {
    values.Integer(ir::PointCount(program.points[i].name),
                   StrCat("setup.point_counts[", i, "]"));
  }
  const bool has_pieces = std::ranges::any_of(
      program.fields, [](const ir::Field& f) { return !f.regions.empty(); });
  for (int axis = 0; axis < program.grid.axes; ++axis) {
    BindAxis(axis, module, print, values);
    if (!has_pieces) continue;
    values.Integer(ir::PieceRange(axis).begin, "0");
    values.Integer(ir::PieceRange(axis).end, print.Integer(ir::GridSize(axis)));
  }
  for (const ir::Region& region : program.regions)
    BindRegion(region, module, print, values);
  for (const ir::Reduction& reduction : program.reductions)
    values.Real(ir::Reduced(reduction.name), "0");
  for (const ir::Stride& stride : module.strides)
    values.Integer(Index::Variable(stride.name), print.Integer(stride.value));
  const auto add_scalars = [&](bool per_step) {
    for (const ir::Scalar& scalar : module.scalars) {
      if (scalar.per_step == per_step)
        values.Real(ir::Symbol(scalar.name), values.Compute(scalar.value));
    }
  };
  add_scalars(/*per_step=*/false);
  const std::vector<std::string> once = std::exchange(values.statements, {});
  values.Integer(ir::CurrentStep(), "n");
  values.Real(ir::Time(), StrCat("n*", print.Value(ir::TimeStep())));
  add_scalars(/*per_step=*/true);

  out.Open("struct values");
  for (const std::string& member : values.members) out.Line(member);
  out.Close(";\n");
  out.Paste(
      R"(inline i64 whole(double value) { return value == value ? i64(lamina_max(-4e9, lamina_min(value, 4e9))) : 0; }
// As in a Python slice.
inline i64 slice_bound(double bound, i64 size) { return imin(imax(whole(bound) + (bound < 0 ? size : 0), 0), size); }
)");
  out.Open("void bind_step(i64 n, values& v)");
  for (const std::string& statement : values.statements) out.Line(statement);
  out.Close("\n");
  out.Open("void bind_values(const lamina_setup& setup, values& v)");
  for (const std::string& statement : once) out.Line(statement);
  out.Line("bind_step(0, v);");
  out.Close("\n");
}

}  // namespace lamina::codegen
