#include "codegen/print_merged_launch.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "codegen/writer.h"
#include "ir/module.h"

namespace lamina::codegen {
namespace {

using absl::StrCat;
using Part = ir::MergedLaunch::Part;

std::string NameOf(size_t part, const std::string& argument) {
  return StrCat("part", part, "_", argument);
}

std::string BlocksOf(size_t part) { return StrCat("blocks", part); }

}  // namespace

void PrintMergedLaunch(const ir::MergedLaunch& launch,
                       const std::string& symbol,
                       const std::vector<Callee>& callees, Writer& out) {
  const std::vector<Part>& parts = launch.parts;
  std::vector<std::string> parameters = {"unsigned* counters"};
  for (size_t i = 0; i < parts.size(); ++i) {
    for (const auto& [type, name] : callees[parts[i].function].arguments)
      parameters.push_back(StrCat(type, " ", NameOf(i, name)));
    parameters.push_back("int " + BlocksOf(i));
  }
  const bool in_phases = std::ranges::any_of(parts, &Part::waits);
  out.Line("LAMINA_KERNEL(", ir::MergedLaunch::kThreads, ", 1)");
  out.Open(out.List(symbol + "(", parameters), ")");
  out.Line("lamina_parts parts", in_phases ? "(counters)" : "", ";");
  for (size_t i = 0; i < parts.size(); ++i) {
    if (in_phases && (i == 0 || parts[i].waits)) {
      std::vector<std::string> blocks = {BlocksOf(i)};
      for (size_t k = i + 1; k < parts.size() && !parts[k].waits; ++k)
        blocks.push_back(BlocksOf(k));
      out.Line("parts.begin_phase(", absl::StrJoin(blocks, " + "), ");");
    }
    const Callee& callee = callees[parts[i].function];
    std::vector<std::string> arguments;
    arguments.reserve(callee.arguments.size() + 1);
    for (const auto& [type, name] : callee.arguments)
      arguments.push_back(NameOf(i, name));
    arguments.emplace_back("parts.block_of_part");
    out.Open("if (parts.is_in_next(", BlocksOf(i), "))");
    out.Line(out.List(callee.symbol + "(", arguments), ");");
    out.Close();
  }
  if (in_phases) out.Line("parts.finish();");
  out.Close();
  out.Line("LAMINA_EXPORT_KERNEL(", symbol, ")\n");
}

}  // namespace lamina::codegen
