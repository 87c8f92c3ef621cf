#include "passes/stages/profiles.h"

#include <bit>
#include <optional>
#include <string>
#include <vector>

#include "ir/expr.h"
#include "ir/index.h"
#include "ir/name_supply.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/stage.h"
#include "passes/simplify/outermost.h"
#include "passes/simplify/variation.h"
#include "passes/stages/describe.h"
#include "passes/stages/stage_queries.h"

namespace lamina::passes {

ir::StagedProgram ExtractProfiles(ir::StagedProgram staged,
                                  const ir::Program& program,
                                  ir::NameSupply& names) {
  using ir::Expr;
  std::vector<ir::Stage> fills;
  for (const ir::Dimension& dimension : GridBox(program)) {
    fills.push_back({.name = "profile_" + dimension.index,
                     .kind = ir::Stage::Kind::kGeneral,
                     .type = ir::ScalarType::kFloat64,
                     .box = {dimension}});
  }
  Variations variations;
  OutermostRewriter extract([&](Expr e) -> std::optional<Expr> {
    const Variation variation = variations.Of(e);
    if (variation.data || variation.time ||
        !std::has_single_bit(variation.axes)) {
      return std::nullopt;
    }
    const int axis = std::countr_zero(variation.axes);
    ir::Stage& fill = fills[axis];
    const std::string name = names.Next(fill.name);
    staged.buffers.push_back({.name = name,
                              .role = ir::Buffer::Role::kProfile,
                              .type = program.type,
                              .axis = axis});
    const Expr read =
        ir::Read(name, 0, {ir::Index::Variable(ir::kAxisNames[axis])});
    fill.outputs.push_back({.target = read, .value = e});
    fill.description.push_back(name + " = " + Describe(e, program));
    return read;
  });
  for (ir::Stage& stage : staged.prepare) ChangeValues(stage, extract);
  for (ir::Stage& stage : staged.step) ChangeValues(stage, extract);
  std::erase_if(fills,
                [](const ir::Stage& fill) { return fill.outputs.empty(); });
  staged.prepare.insert(staged.prepare.begin(), fills.begin(), fills.end());
  return staged;
}

}  // namespace lamina::passes
