#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "ir/cluster.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/target.h"
#include "ir/traverse.h"
#include "passes/extract/extract_program.h"
#include "tests/extract/harness.h"
#include "tests/support/parse.h"

namespace lamina::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

std::string Waves(std::string_view statements, int order = 8) {
  return absl::StrCat("grid(shape=(40, 40, 40), space_order=", order,
                      ")\ntime(dt=1, steps=9)\nfield b, tilt, turn\n"
                      "field p, q(time_order=2)\n",
                      statements, "\n");
}

// Both fields are differentiated along one tilted direction, twice.
constexpr std::string_view kRotated = R"(
let nx = sin(tilt)*cos(turn)
let ny = sin(tilt)*sin(turn)
let nz = cos(tilt)
let pn = nx*p.dx + ny*p.dy + nz*p.dz
let qn = nx*q.dx + ny*q.dy + nz*q.dz
let pnn = (nx*pn).dx + (ny*pn).dy + (nz*pn).dz
let qnn = (nx*qn).dx + (ny*qn).dy + (nz*qn).dz
p.forward = solve(p.dt2 - b*(p.laplace - pnn) - qnn, p.forward)
q.forward = solve(q.dt2 - (p.laplace - pnn) - b*qnn, q.forward))";

// The divergence of a flux that mixes all three components of the gradient.
constexpr std::string_view kFlux = R"(
let g1 = b*(cos(tilt)*p.dx(shift=0.5) - sin(tilt)*p.dz(shift=0.5))
let g2 = b*b*(cos(turn)*p.dy(shift=0.5) + sin(turn)*p.dx(shift=0.5))
let g3 = (1 - b)*(sin(tilt)*p.dy(shift=0.5) + cos(tilt)*p.dz(shift=0.5))
p.forward = (2*p - p.backward + (cos(tilt)*g1 + sin(turn)*g2).dx(shift=-0.5)
             + (cos(turn)*g2 + sin(tilt)*g3).dy(shift=-0.5)
             + (cos(tilt)*g3 - sin(tilt)*g1).dz(shift=-0.5)))";

constexpr std::string_view kElastic = R"(
field vx(time_order=1, staggered=x)
field vy(time_order=1, staggered=y)
field shear(time_order=1, staggered=(x, y))
vx.forward = vx + b*(p.dx + shear.dy)
vy.forward = vy + b*(shear.dx + q.dy)
let div = vx.forward.dx + vy.forward.dy
p.forward = p + tilt*div + turn*vx.forward.dx
q.forward = q + tilt*div + turn*vy.forward.dy
shear.forward = shear + turn*(vx.forward.dy + vy.forward.dx))";

size_t Stencils(ir::Expr e) {
  return ir::Collect({e}, ir::Op::kStencil).size();
}

// The default, after checking that its printed mode gives the same again.
Extracted ByDefault(const std::string& text, const ir::Target& target) {
  Extracted e = ExtractText(text, {}, {.target = target});
  std::vector<std::string> modes;
  for (const passes::ClusterReport& report : e.result.clusters) {
    EXPECT_TRUE(report.is_default);
    modes.push_back(report.mode);
  }
  const Extracted again = ExtractText(text, modes, {.target = target});
  EXPECT_FALSE(again.report().is_default);
  for (int i = 0; i < static_cast<int>(modes.size()); ++i) {
    EXPECT_EQ(again.Text(i), e.Text(i));
  }
  EXPECT_FALSE(e.cluster().explicit_mode);
  return e;
}

class DefaultMode : public ::testing::TestWithParam<ir::TargetKind> {
 protected:
  static Extracted OnTarget(const std::string& text) {
    return ByDefault(text, {.kind = GetParam()});
  }
};

INSTANTIATE_TEST_SUITE_P(Targets, DefaultMode,
                         ::testing::Values(ir::TargetKind::kCpu,
                                           ir::TargetKind::kCuda));

TEST_P(DefaultMode, LeavesUnnestedDerivatives) {
  for (const std::string_view statements :
       {std::string_view("p.forward = solve(b*p.dt2 - p.laplace, p.forward)"),
        kElastic}) {
    const Extracted e = OnTarget(Waves(statements));
    for (const passes::ClusterReport& report : e.result.clusters) {
      EXPECT_EQ(report.mode, "1pass");
      EXPECT_THAT(report.passes, IsEmpty());
    }
  }
}

TEST_P(DefaultMode, StoresTheRotatedSumsAtEveryOrder) {
  for (const int order : {4, 8, 16}) {
    const Extracted e = OnTarget(Waves(kRotated, order));
    EXPECT_EQ(e.report().mode, "any");
    ASSERT_EQ(e.cluster().producers.size(), 1);
    // A CPU stores each sum once for each of its three coefficients.
    const bool scaled = GetParam() == ir::TargetKind::kCpu && order > 4;
    ASSERT_EQ(e.cluster().producers[0].size(), scaled ? 6 : 2) << order;
    for (const ir::Temporary& sum : e.cluster().producers[0]) {
      EXPECT_EQ(sum.value.op(), scaled ? ir::Op::kMultiply : ir::Op::kAdd);
      EXPECT_EQ(Stencils(sum.value), 3);
    }
  }
}

TEST_P(DefaultMode, StoresWholeFluxesInOnePass) {
  const Extracted e = OnTarget(Waves(kFlux));
  ASSERT_EQ(e.cluster().producers.size(), 1);
  EXPECT_EQ(e.cluster().producers[0].size(), 3);
  for (const ir::Expr outer :
       ir::Collect({e.cluster().equations[0].value}, ir::Op::kStencil)) {
    EXPECT_EQ(outer.operand(0).op(), ir::Op::kRead);
  }
}

TEST_P(DefaultMode, PeelsANestWhileThatPays) {
  const Extracted e = OnTarget(WithDeclarations("out = u.dx.dy.dz"));
  EXPECT_EQ(e.report().mode, "any,any");
  EXPECT_EQ(e.Text(), "r0 = u.dx | r1 = r0.dy | out = r1.dz");
}

TEST_P(DefaultMode, TreatsAnAverageOfAMaterialAsACoefficient) {
  EXPECT_EQ(
      OnTarget(Waves("field s(staggered=y)\np.forward = (s*p.dx).dx")).Text(),
      "r0 = interp(s, y)*p.dx | p.forward = r0.dx");
}

TEST_P(DefaultMode, LeavesWhatIsHoistedAnyway) {
  EXPECT_EQ(OnTarget(Waves("p.forward = (b.dx*p).dx")).report().mode, "1pass");
}

TEST(DefaultModes, StoreMoreReadilyOnACpu) {
  const std::string text = Waves("p.forward = (b*p.dx).dx", 4);
  EXPECT_EQ(ByDefault(text, kCpu).report().mode, "any");
  EXPECT_EQ(ByDefault(text, kGpu).report().mode, "1pass");
}

TEST(Selectors, StoreTheRotatedSumsToo) {
  const Extracted e = ExtractText(Waves(kRotated), {"x|y|z"});
  ASSERT_EQ(e.cluster().producers.at(0).size(), 2);
  EXPECT_EQ(Stencils(e.cluster().producers[0][0].value), 3);
}

TEST(Any, TakesOnlyWhatGainsAndSaysWhy) {
  const Extracted e = Extract("out = u.dx2.dy*v.dz", "any");
  EXPECT_EQ(e.Text(), "r0 = u.dx2 | out = r0.dy*v.dz");
  EXPECT_THAT(e.notes(), Contains(StartsWith("left 1 stencil: computing")));
  EXPECT_FALSE(e.cluster().explicit_mode);
  EXPECT_THAT(Extract("out = u*v", "any").notes(),
              ElementsAre("no candidates"));
}

// A stand-in for the assembler: 20 registers, and 10 for each stencil.
Settings Counting(int& calls) {
  return {.target = kGpu, .probe = [&calls](const ir::Cluster& cluster) {
            ++calls;
            ir::KernelResources resources = {.registers = 20};
            for (const ir::Equation& equation : cluster.equations) {
              resources.registers +=
                  10 * static_cast<int>(Stencils(equation.value));
            }
            return resources;
          }};
}

int Registers(const passes::Estimate& estimate) {
  return estimate.resources.value_or(ir::KernelResources{}).registers;
}

TEST(Thresholds, RunAPassOnlyAboveN) {
  int calls = 0;
  for (const std::string head : {"x", "any"}) {
    EXPECT_EQ(Extract("out = u.dx.dy", head + ":39", Counting(calls)).Text(),
              "r0 = u.dx | out = r0.dy");
    const Extracted e = Extract("out = u.dx.dy", head + ":40", Counting(calls));
    EXPECT_EQ(e.Text(), "- | out = u.dx.dy");
    EXPECT_THAT(e.notes(), ElementsAre(HasSubstr("needs 40 registers")));
  }
}

TEST(Thresholds, MeasureEachConsumerOnce) {
  int calls = 0;
  const Extracted e =
      Extract("out = u.dx.dy", "z:1,x:50,x:1,y:30,any:30", Counting(calls));
  EXPECT_EQ(e.Text(), "- | - | r0 = u.dx | - | - | out = r0.dy");
  EXPECT_EQ(calls, 2);
  EXPECT_EQ(Registers(e.report().before), 40);
  EXPECT_EQ(Registers(e.report().passes[2].after), 30);
  Extract("out = u.dx.dy", "x,any", Counting(calls));
  ExtractText(WithDeclarations("out = u.dx.dy"), {}, Counting(calls));
  EXPECT_EQ(calls, 2);
}

TEST(Thresholds, AreIgnoredOnACpu) {
  EXPECT_EQ(Extract("out = u.dx.dy", "x:999").Text(),
            "r0 = u.dx | out = r0.dy");
  EXPECT_THAT(Extract("out = u.dx.dy", "1pass:1").result.warnings, IsEmpty());
}

TEST(Thresholds, On1passWarnButNeverSplit) {
  int calls = 0;
  EXPECT_THAT(
      Extract("out = u.dx.dy", "1pass:40", Counting(calls)).result.warnings,
      IsEmpty());
  const Extracted e = Extract("out = u.dx.dy", "1pass:39", Counting(calls));
  EXPECT_EQ(e.Text(), "out = u.dx.dy");
  ASSERT_EQ(e.result.warnings.size(), 1);
  EXPECT_THAT(e.result.warnings[0].message(), HasSubstr("needs 40 registers"));
}

TEST(Automatic, LeavesAConsumerThatFits) {
  int calls = 0;
  const Extracted e = Extract("out = u.dx.dy", "automatic", Counting(calls));
  EXPECT_EQ(e.Text(), "- | out = u.dx.dy");
  EXPECT_THAT(e.notes(), ElementsAre(HasSubstr("fits the limit of 128")));
  EXPECT_EQ(calls, 1);
}

TEST(Automatic, FirstTakesWhatPaysForItself) {
  int calls = 0;
  const Extracted e =
      ExtractText(Waves(kRotated), {"automatic:200"}, Counting(calls));
  EXPECT_EQ(e.report().passes.at(0).temporaries.size(), 2);
  EXPECT_EQ(Registers(e.report().passes[0].after), 200);
  EXPECT_EQ(calls, 2);
  EXPECT_THAT(e.result.warnings, IsEmpty());
}

TEST(Automatic, TakesTheCostliestAndStops) {
  int calls = 0;
  EXPECT_EQ(Extract("out = u.dx*(v.dx + w.dy + p.dz)*q.dz", "automatic:60",
                    Counting(calls))
                .Text(),
            "r0 = v.dx + w.dy + p.dz | out = u.dx*r0*q.dz");
}

TEST(Automatic, DoesNotAcceptSpills) {
  const Settings settings = {
      .target = kGpu, .probe = [](const ir::Cluster& cluster) {
        return ir::KernelResources{
            .registers = 32, .spill_bytes = cluster.producers.empty() ? 8 : 0};
      }};
  EXPECT_EQ(Extract("out = u.dx*v.dy", "automatic:64", settings).Text(),
            "r0 = u.dx | out = r0*v.dy");
}

TEST(Automatic, WarnsWithTheCountThatItReached) {
  int calls = 0;
  const Extracted e =
      Extract("out = u.dx.dy", "z,automatic:8", Counting(calls));
  EXPECT_EQ(e.Text(), "- | r0 = u.dx; r1 = r0.dy | out = r1");
  EXPECT_EQ(e.cluster().producers.size(), 2);
  ASSERT_EQ(e.result.warnings.size(), 1);
  EXPECT_THAT(e.result.warnings[0].message(),
              HasSubstr("still needs 20 registers"));
}

TEST(Automatic, PassesOnTheAssemblersFailure) {
  const ir::Program program = ParseOrDie(
      WithDeclarations("options({'cire-mode': 'automatic'})\nout = u.dx"));
  const absl::Status failure = absl::UnavailableError("no NVRTC");
  const auto fail =
      [&](const ir::Cluster&) -> absl::StatusOr<ir::KernelResources> {
    return failure;
  };
  EXPECT_EQ(passes::ExtractProgram(program, kGpu, fail).status(), failure);
  EXPECT_FALSE(passes::ExtractProgram(program, kGpu, {}).ok());
}

}  // namespace
}  // namespace lamina::testing
