#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "ir/cut.h"
#include "ir/step.h"
#include "passes/stages/cut_sweeps.h"
#include "passes/stages/find_skippable.h"
#include "passes/stages/fuse_layers.h"
#include "passes/stages/stage_queries.h"
#include "tests/passes/small_ir.h"

namespace lamina::passes {
namespace {

using ::testing::ElementsAre;

// `psi` is stored on the first five rows.
ir::Program Layered() {
  ir::Program program = {
      .grid = {.axes = 2},
      .fields = {{.name = "u"},
                 {.name = "out"},
                 {.name = "psi", .regions = {"top"}}},
      .regions = {{.name = "top", .bounds = {{{.end = ir::Constant(5)}}}}}};
  for (const ir::Field& field : program.fields)
    program.statements.emplace_back(ir::Equation{At(field.name)});
  program.grid.pad[1] = {ir::Constant(3), ir::Constant(0)};
  return program;
}

ir::StagedProgram Staged(const std::vector<ir::Stage>& stages) {
  ir::StagedProgram staged = {.buffers = {{.name = "u"},
                                          {.name = "out"},
                                          {.name = "psi", .regions = {"top"}}}};
  Append(stages, staged.step);
  return staged;
}

ir::Stage UpdatePsi(ir::Expr value) {
  ir::Stage stage = Sweep(At("psi"), value);
  const ir::Program program = Layered();
  stage.box = StoredBox(program.fields[2], program);
  stage.regions = {"top"};
  return stage;
}

std::vector<std::string> NamesAfterFusing(
    const std::vector<ir::Stage>& stages) {
  const ir::StagedProgram fused = FuseLayers(Staged(stages), Layered());
  std::vector<std::string> names;
  for (const ir::Stage* stage : ir::WorkIn(fused.step))
    names.push_back(stage->name);
  return names;
}

TEST(FuseLayers, MasksTheUpdateAndSharesItWithTheReader) {
  const ir::StagedProgram fused = FuseLayers(
      Staged({UpdatePsi(At("u", 1)), Sweep(At("out"), At("u") + At("psi"))}),
      Layered());
  ASSERT_EQ(fused.step.size(), 1);
  const ir::Expr masked = ir::Make(
      ir::Op::kSelect,
      {ir::Read("within.top", 0, {Variable("x")}), At("u", 1), ir::Expr()});
  EXPECT_THAT(Values(*fused.step[0].work()),
              ElementsAre(At("u") + masked, masked));
}

TEST(FuseLayers, LeavesAnUpdateThatWouldChangeItsValues) {
  const ir::Stage update = UpdatePsi(At("u", 1));
  const ir::Stage reader = Sweep(At("out"), At("psi"));
  EXPECT_THAT(NamesAfterFusing({update, Sweep(At("out"), At("psi", 1))}),
              ElementsAre("update_psi", "update_out"));
  EXPECT_THAT(NamesAfterFusing({update, Sweep(At("u"), At("psi"))}),
              ElementsAre("update_psi", "update_u"));
  EXPECT_THAT(NamesAfterFusing({update, Sweep(At("u"), At("out")), reader}),
              ElementsAre("update_psi", "update_u", "update_out"));
}

TEST(CutSweeps, DropsEachLayerAndDampingInTheCoreOfItsAxis) {
  const ir::Expr damping = ir::PadDepth(1, /*half=*/false) * At("u");
  const ir::StagedProgram cut = CutSweeps(
      Staged({Sweep(At("out"), At("u") + At("psi", -2) + damping)}), Layered());
  const ir::Expr value = cut.step[0].work()->outputs[0].value;
  EXPECT_EQ(ir::PieceOf(value, 0), At("u"));
  EXPECT_EQ(ir::PieceOf(value, 1), At("u") + At("psi", -2));
  EXPECT_EQ(ir::PieceOf(value, 2), At("u") + damping);
  EXPECT_EQ(cut.cores[0].begin, Max(0, ir::WholeRegionRange("top", 0).end + 2));
  EXPECT_EQ(cut.cores[1].begin, Max(0, ir::PadSize(1, 0)));
}

TEST(CutSweeps, LeavesALayerThatWrapsAround) {
  ir::Program program = Layered();
  program.fields[2].outside = ir::Outside::kPeriodic;
  const ir::StagedProgram cut =
      CutSweeps(Staged({Sweep(At("out"), At("psi", 1))}), program);
  EXPECT_FALSE(ir::IsCut(cut.step[0].work()->outputs));
}

std::vector<std::optional<ir::Offset>> Reaches(
    const std::vector<ir::Stage>& stages) {
  const ir::StagedProgram found =
      FindSkippable(Staged(stages), Layered(), kCpu);
  std::vector<std::optional<ir::Offset>> reaches;
  for (const ir::Stage* stage : ir::WorkIn(found.step))
    reaches.push_back(stage->wave_reach);
  return reaches;
}

TEST(FindSkippable, GivesTheReachOfEachStage) {
  EXPECT_THAT(Reaches({Sweep(At("u"), At("out", -3, 1)),
                       Sweep(At("out"), At("u") + ir::Constant(1))}),
              ElementsAre(ir::Offset{3, 1}, ir::Offset{}));
}

TEST(FindSkippable, LeavesOutWhatDependsOnTimeAndAllThatReadsIt) {
  EXPECT_THAT(
      Reaches({Sweep(At("out"), At("u", 1)),
               Sweep(At("u"), At("psi") * ir::Time()), UpdatePsi(At("psi"))}),
      ElementsAre(std::nullopt, std::nullopt, ir::Offset{}));
}

}  // namespace
}  // namespace lamina::passes
