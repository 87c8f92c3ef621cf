#include "codegen/print_table.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "codegen/names.h"
#include "codegen/print_expr.h"
#include "codegen/writer.h"
#include "ir/accesses.h"
#include "ir/analysis/evaluate.h"
#include "ir/bindings.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "runtime/step/owned_table.h"

namespace lamina::codegen {
namespace {

using absl::StrCat;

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

std::string Text(const std::string& name) { return Quoted(name); }
std::string Text(step::Value value) {
  return StrCat("{", std::bit_cast<uint64_t>(value), "u}");
}
template <typename Entry>
std::string Text(const Entry& entry) {
  const auto ints =
      std::bit_cast<std::array<int, sizeof entry / sizeof(int)>>(entry);
  return StrCat("{", absl::StrJoin(ints, ", "), "}");
}

// A set moves as its text says, unless the caller has placed it elsewhere.
void PrintDefaultPaths(const ir::Program& program, const ir::Bindings& defaults,
                       Writer& out) {
  std::vector<std::string> calls;
  for (int i = 0; i < program.points.size(); ++i) {
    if (!ir::Moves(program.points[i])) continue;
    const std::string path = Table(
        "double", StrCat("kPath", i),
        Literals(ir::PointPath(program.points[i], program, defaults)), out);
    calls.push_back(StrCat("  if (setup.coordinates[", i, "] == kCoordinates",
                           i, ") LAMINA_TRY(MovePoints(state, ", i, ", ", path,
                           ", ", std::max<int64_t>(defaults.steps, 1), "));"));
  }
  out.Line(
      "int FollowDefaultPaths(lamina_state* state, const lamina_setup& setup) "
      "{");
  for (const std::string& call : calls) out.Line(call);
  out.Line("  return LAMINA_OK;\n}\n");
}

}  // namespace

void PrintTable(const step::OwnedTable& table, std::string_view cpu_kernels,
                Writer& out) {
  const auto list = [&out](const std::string& type, const auto& entries) {
    std::vector<std::string> items;
    items.reserve(entries.size());
    for (const auto& entry : entries) items.push_back(Text(entry));
    return Table(type, "k" + Identifier(type) + "List", items, out);
  };
  const std::vector<std::string> members = {
      Text(table.header),
      list("Value", table.values),
      list("Formula", table.formulas),
      list("Dimension", table.dimensions),
      list("Buffer", table.buffers),
      list("Argument", table.arguments),
      list("Region", table.regions),
      list("Kernel", table.kernels),
      list("Node", table.nodes),
      list("Reduction", table.reductions),
      list("Transfer", table.transfers),
      list("PointTable", table.point_tables),
      list("Part", table.parts),
      list("const char*", table.names),
      std::string(cpu_kernels)};
  out.Line(out.List("const Table kTable = {", members), "};");
}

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
  PrintDefaultPaths(program, defaults, out);
}

}  // namespace lamina::codegen
