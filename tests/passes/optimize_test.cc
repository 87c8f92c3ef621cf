#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "ir/print_statements.h"
#include "ir/statement.h"
#include "ir/time_tiles.h"
#include "passes/lower/allocate.h"
#include "passes/optimize/align_vectors.h"
#include "passes/optimize/bind_tile_bounds.h"
#include "passes/optimize/flatten_parallel_loops.h"
#include "passes/optimize/name_bounds.h"
#include "passes/optimize/name_common.h"
#include "passes/optimize/share_row_loads.h"
#include "passes/optimize/shorten_loops.h"
#include "tests/passes/small_ir.h"

namespace lamina::passes {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

ir::Expr Flat(const std::string& name, const ir::Index& shift = 0) {
  return ir::Read(name, 0, {Variable("y") + shift});
}

// out[y] = value, four lanes at a time.
ir::Function Row(ir::Expr value) {
  const ir::Range row = {0, ir::GridSize(1)};
  const ir::Lanes lanes = {
      "y", Variable("y"), 4, row, false, {{ir::Store{Flat("out"), value}}}};
  return {.kernel = {.sweep = {.lanes = 4, .padded = true}},
          .body = {{ir::For{"y", row, 4, ir::LoopKind::kSerial, {{lanes}}}}}};
}

ir::Expr StoredValue(ir::Function function) {
  ir::Expr value;
  ForEachStatement(function.body, [&](ir::Stmt& s) {
    if (const auto* store = s.As<ir::Store>()) value = store->value;
  });
  return value;
}

ir::Expr Aligned(ir::Expr value, const ir::Target& target) {
  ir::Module module = Module(target);
  AllocateBuffers(Fields(), module);
  return StoredValue(AlignVectors(Row(value), module));
}

TEST(AlignVectors, SlicesAnUnalignedLoadFromItsNeighbours) {
  const auto aligned = [](int at) {
    return ir::Make(ir::Op::kAlignedRead, {Flat("u", at)});
  };
  EXPECT_EQ(Aligned(Flat("u", 4), kGpu), aligned(4));
  EXPECT_EQ(Aligned(Flat("u", 1), kGpu), ir::Slice(aligned(0), aligned(4), 1));
}

TEST(AlignVectors, DoesNotTouchAnUnknownOffsetOrANarrowCpuVector) {
  EXPECT_EQ(Aligned(Flat("u", Variable("n")), kGpu), Flat("u", Variable("n")));
  EXPECT_EQ(Aligned(Flat("u", 1), kCpu), Flat("u", 1));
}

ir::Expr WithSharedLoads(ir::Expr value) {
  ir::Module module = Module({.vector_bytes = 32});
  AllocateBuffers(Fields(), module);
  ir::Function row = Row(value);
  row.body[0].As<ir::For>()->body[0].As<ir::Lanes>()->count = 8;
  return StoredValue(ShareRowLoads(row, module));
}

TEST(ShareRowLoads, MakesThreeVectorsFromTwoLoads) {
  const auto between = [](int i) {
    return ir::Slice(Flat("u"), Flat("u", 4), i, /*apart=*/4);
  };
  const ir::Expr two = Flat("u", 1) + Flat("u", 2);
  EXPECT_EQ(WithSharedLoads(two + Flat("u", 3)),
            between(1) + between(2) + between(3));
  EXPECT_EQ(WithSharedLoads(two), two);
}

TEST(NameCommon, ComputesASharedValueOnce) {
  const ir::Expr difference = Flat("u", 1) - Flat("u");
  const ir::Expr value =
      StoredValue(NameCommonSubexpressions(Row(difference * difference)));
  EXPECT_EQ(value.operand(0).op(), ir::Op::kSymbol);
  EXPECT_EQ(value.operand(0), value.operand(1));
}

TEST(ShortenLoops, CutsALoopOfManyRowsOnlyInADistributedKernel) {
  ir::Expr sum;
  for (int row = 0; row < 30; ++row)
    sum = sum + Flat("u", Variable("stride") * row);
  ir::Function function = Row(sum);
  EXPECT_THAT(ToString(ShortenLoops(function, Module(kCpu)).body),
              Not(HasSubstr(".row0")));
  function.kernel.parts.emplace_back();
  EXPECT_THAT(ToString(ShortenLoops(function, Module(kCpu)).body),
              HasSubstr("allocate stack float32 .row0"));
  EXPECT_THAT(ToString(ShortenLoops(function, Module(kGpu)).body),
              Not(HasSubstr(".row0")));
}

TEST(NameLoopBounds, NamesAnEndAsFarOutAsItIsKnown) {
  const ir::For yy = {"yy",
                      {Variable("y"), Min(Variable("n"), Variable("y") + 8)}};
  const ir::For x = {"x", {0, 4}, 1, ir::LoopKind::kSerial, {{yy}}};
  const ir::For y = {"y", {0, Variable("n")}, 8, ir::LoopKind::kSerial, {{x}}};
  EXPECT_EQ(ToString(NameLoopBounds({.body = {{y}}}, Module(kCpu)).body),
            "for y in [0, n) step 8\n  let yy.end = min(n, y+8)\n  for x in "
            "[0, 4)\n    for yy in [y, yy.end)\n");
}

TEST(BindTileBounds, TakesOnlyWhatTheHostKnows) {
  const ir::Index end = Min(ir::GridSize(1), ir::TileRange(1).end);
  const ir::For yy = {"yy", {Variable("y"), Min(end, Variable("y") + 8)}};
  ir::Module module = Module(kGpu);
  module.bindings = {{ToString(ir::GridSize(1)), ir::Index(9)}};
  const ir::Function bound = BindTileBounds({.body = {{yy}}}, module);
  EXPECT_EQ(ToString(bound.body), "for yy in [y, min(y+8, y.end))\n");
  EXPECT_EQ(bound.launch_integers.at("y.end"), end);
  module.target = kCpu;
  EXPECT_TRUE(BindTileBounds({.body = {{yy}}}, module).launch_integers.empty());
}

TEST(FlattenParallelLoops, DoesNotShareALoopThatDependsOnTheOuterOne) {
  const auto flattened = [](const ir::Index& end) {
    const ir::For inner = {"y", {0, end}, 1, ir::LoopKind::kParallel};
    return ToString(
        FlattenParallelLoops(
            {.body = {{ir::For{
                 "x", {0, 8}, 1, ir::LoopKind::kParallel, {{inner}}}}}})
            .body);
  };
  EXPECT_EQ(flattened(8),
            "parallel for x in [0, 8)\n  parallel for y in [0, 8)\n");
  EXPECT_EQ(flattened(Variable("x")),
            "parallel for x in [0, 8)\n  for y in [0, x)\n");
}

}  // namespace
}  // namespace lamina::passes
