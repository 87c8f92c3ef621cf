#include "passes/lower/lower_kernel.h"

#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "ir/print_statements.h"
#include "passes/lower/allocate.h"
#include "passes/lower/bind_sizes.h"
#include "passes/lower/find_arguments.h"
#include "passes/lower/place_barriers.h"
#include "tests/passes/small_ir.h"

namespace lamina::passes {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

ir::Module Allocated(const ir::Target& target) {
  ir::Module module = Module(target);
  AllocateBuffers(Fields(), module);
  return module;
}

ir::Kernel Difference() {
  return Unplanned(Sweep(At("out"), At("u", 1) - At("u")));
}

TEST(LowerKernel, MakesLoopsAndFlatPositions) {
  EXPECT_EQ(
      ToString(LowerKernel(Difference(), Allocated(kCpu)).value().body),
      "for x in [0, size.x)\n"
      "  for y in [0, size.y)\n"
      "    out[stride.x*x+y] = u[stride.x+stride.x*x+y] - u[stride.x*x+y]\n");
}

TEST(LowerKernel, ShapesALaunchFromTheBoundLoops) {
  ir::Kernel kernel = Difference();
  kernel.sweep.loops[0].kind = ir::LoopKind::kBound;
  const ir::Function function = LowerKernel(kernel, Allocated(kGpu)).value();
  EXPECT_THAT(function.blocks, ElementsAre(ir::GridSize(0), 1, 1));
  EXPECT_THAT(ToString(function.body), HasSubstr("let x = .block.x\n"));
}

// One loop over `uses`, with that many iterations.
std::string WithBarriers(const std::vector<ir::SharedUse>& uses,
                         int iterations = 4) {
  ir::For loop = {"k", {0, iterations}};
  for (const ir::SharedUse& use : uses) {
    loop.body.push_back({use});
    loop.body.push_back({ir::Sync::kCommitCopies});
  }
  return ToString(PlaceBarriers({.body = {{loop}}, .shared_bytes = 4}).body);
}

const ir::SharedUse kFillA = {.overwritten = {"A"}, .arrived = {"A"}};
const ir::SharedUse kFillB = {.overwritten = {"B"}, .arrived = {"B"}};
const ir::SharedUse kReadBoth = {.read = {"A", "B"}};

TEST(PlaceBarriers, SeparatesFillsFromReadsAndReadsFromTheNextFills) {
  EXPECT_EQ(WithBarriers({kFillA, kFillB, kReadBoth}),
            "for k in [0, 4)\n"
            "  barrier\n  commit\n  commit\n  barrier\n  commit\n");
}

TEST(PlaceBarriers, DoesNotGuardARefillThatNeverComes) {
  EXPECT_EQ(WithBarriers({kFillA, kReadBoth}, /*iterations=*/1),
            "for k in [0, 1)\n  commit\n  barrier\n  commit\n");
}

TEST(PlaceBarriers, DoesNotGuardWhatALaterBarrierHasFreed) {
  const ir::SharedUse from_a = {{"A"}, {"B"}, {"B"}};
  EXPECT_EQ(WithBarriers({kFillA, from_a, {.read = {"B"}}}),
            "for k in [0, 4)\n"
            "  commit\n  barrier\n  commit\n  barrier\n  commit\n");
}

TEST(FindArguments, TakesWhatTheBodyDoesNotDeclare) {
  const ir::Module module = Allocated(kCpu);
  const ir::Function function =
      FindArguments(LowerKernel(Difference(), module).value(), module);
  EXPECT_THAT(function.integers, ElementsAre("size.x", "size.y", "stride.x"));
  ASSERT_EQ(function.pointers.size(), 2);
  EXPECT_TRUE(function.pointers[0].written);
  EXPECT_FALSE(function.pointers[1].written);
}

TEST(BindSizes, TakesARanksSizeFromItsPart) {
  ir::Module module = Module(kCpu);
  module.bindings = BindSizes(module.program, {}, {});
  EXPECT_THAT(ToString(module),
              HasSubstr("bind size.x = pad-after.x+pad-before.x+shape.x\n"));
  module.bindings = BindSizes(module.program, {}, {.distributed = true});
  EXPECT_THAT(ToString(module), HasSubstr("bind size.x = part-extent.x\n"));
}

}  // namespace
}  // namespace lamina::passes
