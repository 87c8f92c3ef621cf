// What each kind of mode does to the kernels, with the numbers unchanged.
#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "api/explain.h"
#include "api/options.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/end_to_end/agreement.h"
#include "tests/support/run.h"
#include "tests/support/seeds.h"

namespace lamina::testing {
namespace {

using ::testing::HasSubstr;

constexpr std::string_view kFields = R"(
grid(shape=(11, 19, 21), spacing=(1, 1.25, 0.75), space_order=4)
field u = sin(x + 0.7*y + 1.3*z)
field v(outside=periodic) = cos(0.9*x - y + 0.4*z)
field c(outside=edge) = 2 + sin(x*y + z)
field out, other
field sx(staggered=x)
field sxy(staggered=(x, y))
field sxz(staggered=(x, z))
)";

struct Example {
  std::string name;
  std::string statements;
  std::vector<std::string> modes;
  // Each GPU kernel in turn, as "writes < reads", both in alphabetical order.
  std::string kernels;
  bool flip = false;
};

std::string Dependences(const api::Explanation& explanation) {
  const auto sorted = [](std::vector<std::string> names) {
    std::ranges::sort(names);
    return absl::StrJoin(names, " ");
  };
  std::vector<std::string> kernels;
  kernels.reserve(explanation.kernels.size());
  for (const api::Explanation::Kernel& kernel : explanation.kernels) {
    kernels.push_back(absl::StrCat(sorted(kernel.traffic.writes), " < ",
                                   sorted(kernel.traffic.reads)));
  }
  return absl::StrJoin(kernels, "; ");
}

using Mode = ::testing::TestWithParam<Example>;

TEST_P(Mode, SplitsTheKernelsAndKeepsTheResult) {
  const Example& example = GetParam();
  const std::string text = absl::StrCat(kFields, example.statements, "\n");
  api::Options options = kEmulated;
  options.cire_modes = example.modes;
  options.keys = {{"expand", "False"},
                  {"gpu-flip-derivs", example.flip ? "True" : "False"}};
  EXPECT_EQ(Dependences(ExplainOrDie(text, options)), example.kernels);
  // The targets take turns.
  const bool gpu_only = example.modes[0].find("automatic") != std::string::npos;
  if (gpu_only || Sampled(example.name.size(), 4)) {
    EXPECT_TRUE(Agrees(text, options));
  }
  if (!gpu_only && Sampled(example.name.size() + 2, 4)) {
    EXPECT_TRUE(Agrees(text, Unoptimised({.cire_modes = options.cire_modes,
                                          .keys = options.keys})));
  }
}

constexpr const char* kNest = "sxz = interp(u.dx.dy, z, order=8)";
constexpr const char* kThreePasses = "x|y|z:stag,y|z:center,x|y|z:interp";
constexpr const char* kBilinear = "sxy = interp(u, x, y, order=4)";
constexpr const char* kThreeClusters =
    "sx = u.dx\nout = sx.dx.dy\nsxz = interp(out.dx.dy, z, order=8)";

std::vector<Example> Examples() {
  return {
      {"ThreePasses",
       kNest,
       {kThreePasses},
       "r0 < u; r1 < r0; r2 < r1; sxz < r2"},
      {"ThreePassesReversed",
       kNest,
       {"x|y|z:interp,y|z:center,x|y|z:stag"},
       "r0 < u; sxz < r0"},
      {"ThreePassesAfterFlipping",
       "sxz = interp(u, z, order=8).dy.dx",
       {kThreePasses},
       "r0 < u; r1 < r0; r2 < r1; sxz < r2",
       true},
      {"ThreePassesWithoutFlipping",
       "sxz = interp(u, z, order=8).dy.dx",
       {kThreePasses},
       "r0 < u; sxz < r0"},
      {"OneAxis", "out = u.dx*v.dy*c.dx2", {"x"}, "r0 < u; out < c r0 v"},
      {"SecondOrder", "out = u.dx*v.dx2", {"x2"}, "r0 < v; out < r0 u"},
      {"AnyAxis",
       "out = u.dx*v.dy*c.dz",
       {"x|y|z"},
       "r0 r1 r2 < c u v; out < r0 r1 r2"},
      {"Mixed", "out = u.dx.dy*v.dx", {"yx"}, "r0 < u; out < r0 v"},
      {"MixedOrders", "out = u.dx.dy*v.dy2.dx", {"xy2"}, "r0 < v; out < r0 u"},
      {"Alternatives", "out = c*u.dx.dy", {"x|y"}, "r0 < u; out < c r0"},
      {"Sequence", "out = c*u.dx.dy", {"x,y"}, "r0 < u; r1 < r0; out < c r1"},
      {"EmptyPass",
       "out = u.dy*v.dx",
       {" x:stag , y:center "},
       "r0 < u; out < r0 v"},
      {"AccuracyIsNotOrder", "sx = interp(u, x, order=16)", {"x16"}, "sx < u"},
      {"LongInterpolation",
       "sx = interp(u, x, order=16)",
       {"x:interp"},
       "r0 < u; sx < r0"},
      {"BiasedIsCentred",
       "out = u.dxl*v.dx(shift=0.5)",
       {"x:center"},
       "r0 < u; out < r0 v"},
      {"UnknownOrder",
       "out = stencil(u, x, weights=[1, 2], first=0)",
       {"x:stag,x:center,x:interp"},
       "out < u"},
      {"UnknownOrderUntyped",
       "out = stencil(u, x, weights=[1, 2], first=0)",
       {"x"},
       "r0 < u; out < r0"},
      {"UnknownStaggering",
       "out = interp(u, x, shift=0.25)*v.dx(shift=0.25)",
       {"x:stag,x:center,x:interp"},
       "r0 < u; out < r0 v"},
      {"WholeBilinear", kBilinear, {"xy:interp"}, "r0 < u; sxy < r0"},
      {"StagedBilinear",
       kBilinear,
       {"x|y|z:stag,x|y|z:interp,x|y|z:interp"},
       "r0 < u; r1 < r0; sxy < r1"},
      {"MixedStaggered", "sxy = u.dx.dy", {"xy:stag"}, "r0 < u; sxy < r0"},
      {"MixedKinds", "sxy = interp(u.dx, y)", {"xy:stag,xy:interp"}, "sxy < u"},
      {"SumInAStencil",
       "out = (u.dx + v.dy).dz",
       {"x|y"},
       "r0 < u v; out < r0"},
      {"SumWithACoefficient",
       "out = (c*(u.dx + v.dy)).dz",
       {"x|y"},
       "r0 < c u v; out < r0"},
      {"SumWithAnotherAxis",
       "out = (u.dx + v.dy).dz",
       {"x"},
       "r0 < u; out < r0 v"},
      {"TupleOfSequences",
       kThreeClusters,
       {"1pass", "1pass", kThreePasses},
       "sx < u; out < sx; r0 < out; r1 < r0; r2 < r1; sxz < r2"},
      {"TupleOfPasses",
       kThreeClusters,
       {"x|y|z:stag", "y|z:center", "x|y|z:interp"},
       "r0 < u; sx < r0; out < sx; sxz < out"},
      {"LastEntryRepeats",
       kThreeClusters,
       {"1pass", "x:stag"},
       "sx < u; r0 < sx; out < r0; r1 < out; sxz < r1"},
      {"PresetsInASequence",
       "sx = c*u.dx",
       {"x:stag,any,automatic:200"},
       "r0 < u; sx < c r0"},
  };
}

INSTANTIATE_TEST_SUITE_P(Example, Mode, ::testing::ValuesIn(Examples()),
                         [](const auto& info) { return info.param.name; });

TEST(Automatic, BringsTtiConsumersWithinTheLimit) {
  // Narrower stencils take much less time to assemble.
  const int limit = Wide() ? 96 : 72;
  const std::string order = Wide() ? "space_order=8" : "space_order=4";
  api::Options options = kEmulated;
  options.cire_modes = {absl::StrCat("automatic:", limit)};
  for (const std::string& name :
       Cases({"tti_centered"}, {"tti_self_adjoint"})) {
    const std::string text = absl::StrReplaceAll(
        ReadText(absl::StrCat("kernels/", name, ".stencil")),
        {{"space_order=8", order}});
    const api::Explanation explanation = ExplainOrDie(text, options);
    const api::Explanation::Kernel& consumer = explanation.kernels.back();
    ASSERT_THAT(consumer.traffic.writes, ::testing::Contains("p"));
    const auto resources =
        consumer.launch.value_or(api::Explanation::Launch{}).resources;
    EXPECT_GT(resources.registers, 0) << name;
    EXPECT_LE(resources.registers, limit) << name;
    EXPECT_EQ(resources.spill_bytes, 0) << name;
    EXPECT_TRUE(Agrees(text, options, {.shape = {11, 19, 37}, .steps = 2}));
  }
}

TEST(Automatic, IsRefusedOnACpuEvenInASequence) {
  EXPECT_THAT(RunProgram(absl::StrCat(kFields, kNest),
                         {.cire_modes = {"x:stag,automatic:200"}})
                  .status()
                  .message(),
              HasSubstr("automatic"));
}

}  // namespace
}  // namespace lamina::testing
