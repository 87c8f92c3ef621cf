#include "runtime/interpreter/interpreter.h"

#include <cmath>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "ir/analysis/evaluate.h"
#include "ir/bindings.h"
#include "ir/program.h"
#include "tests/interpreter/run.h"
#include "tests/support/parse.h"

namespace lamina::runtime {
namespace {

// `value` on a line where u is 1, 2, 5, 10.
Values OnLine(const std::string& options, const std::string& value) {
  return Result(absl::StrCat("grid(shape=(4,), spacing=2)\nfield u(", options,
                             ") = 1 + (x/2)**2\nfield out\nout = ", value),
                "out");
}

TEST(Equations, ReadBeyondTheDomainAsTheFieldSays) {
  EXPECT_EQ(OnLine("outside=zero", "4*u.dx"), (Values{2, 4, 8, -5}));
  EXPECT_EQ(OnLine("outside=edge", "4*u.dx"), (Values{1, 4, 8, 5}));
  EXPECT_EQ(OnLine("outside=periodic", "4*u.dx"), (Values{-8, 4, 8, -4}));
  EXPECT_EQ(OnLine("outside=periodic", "u[x-9]"), (Values{10, 1, 2, 5}));
  EXPECT_EQ(OnLine("outside=zero", "4*u.dx2"), (Values{0, 2, 2, -15}));
}

TEST(Equations, ComputeEverythingElseBeyondTheDomain) {
  // u[i+2] - 2u[i] + u[i-2], which needs the inner derivative at -1 and 4.
  EXPECT_EQ(OnLine("outside=zero", "16*u.dx.dx"), (Values{3, 6, -9, -18}));
  EXPECT_EQ(
      OnLine("outside=zero", "stencil(u + x + 1, x, weights=[1], first=2)"),
      (Values{10, 17, 9, 11}));
}

TEST(Equations, PlaceStaggeredSamplesHalfACellOn) {
  // u is 1.25, 3.25, 7.25, 13.25.
  EXPECT_EQ(OnLine("staggered=x", "u"), (Values{0.625, 2.25, 5.25, 10.25}));
  EXPECT_EQ(OnLine("staggered=x", "u.dx"), (Values{0.625, 1, 2, 3}));
}

TEST(Equations, SelectWithoutTouchingTheOtherBranch) {
  EXPECT_EQ(OnLine("outside=zero", "where(u > 2, 24/(u - 2), max(u, 1.5))"),
            (Values{1.5, 2, 8, 3}));
}

TEST(Equations, KeepTheAxesApart) {
  EXPECT_EQ(Result(R"(
grid(shape=(2, 2, 2), spacing=(100, 10, 1), origin=(1000, 0, 0))
field u = x + y + z
field out = -1
region r(y=(1, None))
out = u[x+1, y-1, z] on r)",
                   "out"),
            (Values{-1, -1, 1100, 1101, -1, -1, 0, 0}));
}

TEST(Equations, ComputeASharedNodeOnce) {
  std::string text = "grid(shape=(3,))\nfield u = x\nfield out\nlet g0 = u\n";
  for (int i = 0; i < 16; ++i) {
    absl::StrAppend(&text, "let g", i + 1, " = stencil(g", i,
                    ", x, weights=[1, 1, 1, 1, 1], first=0)\n");
  }
  EXPECT_EQ(Result(text + "out = g16", "out"),
            (Values{16 + 2 * 136, 1 + 2 * 16, 2}));
}

TEST(TimeLevels, RotateAfterEachStep) {
  const std::string fibonacci = R"(
grid(shape=(1,))
time(dt=1, steps=5)
field u(time_order=2) = 1
u.forward = u + u.backward)";
  EXPECT_EQ(Result(fibonacci, "u", 0), Values{13});
  EXPECT_EQ(Result(fibonacci, "u", -1), Values{8});
}

TEST(TimeLevels, StartTheNextAsACopy) {
  // The write to level n comes after the copy, so only `seen` shows it.
  const std::string text = R"(
grid(shape=(2,))
time(dt=0.5, steps=3)
field u(time_order=2) = 10*x + 1
field seen
region first(x=(0, 1))
u = 7
u.forward += t on first
seen = u.backward)";
  EXPECT_EQ(Result(text, "u"), (Values{2.5, 11}));
  EXPECT_EQ(Result(text, "seen"), (Values{7, 7}));
}

TEST(Nests, RunInTheOrderWritten) {
  const std::string text = R"(
param n = 3
array A(shape=(n, 2), role=temp, layout=LAST_MAJOR)
array C(shape=(2, 2), role=input_output) = 100
array S(shape=(4,), role=input_output) = 1
nest fill(i=n, j=2) {
  A[i, j] = 2*i + j
}
nest gram(i=2, j=2, k=n) {
  C[i, j] += A[k, i] * A[k, j]
}
nest scan(i=n) {
  S[i + 1] += 2*S[i]
  S[i] = -S[i + 1]
})";
  EXPECT_EQ(Result(text, "C"), (Values{120, 126, 126, 135}));
  EXPECT_EQ(Result(text, "S"), (Values{-3, -7, -15, 15}));
}

TEST(Nests, RoundEachStoreToTheArraysType) {
  const std::string text = R"(
array single(shape=(1,), role=input_output, dtype=float32) = 1
array twice(shape=(1,), role=input_output, dtype=float64) = 1
nest add(i=1024) {
  single[0] += 2**-30
  twice[0] += 2**-30
})";
  EXPECT_EQ(Result(text, "single"), Values{1});
  EXPECT_EQ(Result(text, "twice"), Values{1 + std::ldexp(1, -20)});
}

constexpr char kWave[] = R"(
grid(shape=(10, 10))
time(dt=1, steps=2)
field u(time_order=2)
points rec(at=[(1, 1)])
u.forward = u.dx
sample rec = u)";

TEST(Interpreter, RefusesWhatDoesNotExist) {
  const ir::Program program = testing::ParseOrDie(kWave);
  ir::Bindings bindings = ir::DefaultBindings(program);
  const auto simulation = Start(program, bindings);
  EXPECT_TRUE(absl::IsInvalidArgument(simulation->FillDefault("v")));
  EXPECT_TRUE(absl::IsInvalidArgument(simulation->Read("u", -2, {})));
  EXPECT_TRUE(absl::IsInvalidArgument(simulation->Write("u", 1, {})));
  EXPECT_TRUE(absl::IsInvalidArgument(simulation->Advance(0, 3)));
  bindings.shape[0] = 1;
  EXPECT_TRUE(absl::IsInvalidArgument(Interpret(program, bindings).status()));
}

TEST(Interpreter, NoticesValuesThatAreNotFinite) {
  const ir::Program program = testing::ParseOrDie(kWave);
  const auto simulation = Start(program, ir::DefaultBindings(program));
  EXPECT_TRUE(*simulation->IsFinite("u"));
  Set(*simulation, "rec", 0, {0, NAN});
  EXPECT_FALSE(*simulation->IsFinite("rec"));
}

TEST(InterpreterBytes, CountsLevelsAndScratchWithoutAllocating) {
  const ir::Program program = testing::ParseOrDie(kWave);
  ir::Bindings bindings = ir::DefaultBindings(program);
  // Three levels, the points' values, u with its halo, and u.dx.
  EXPECT_EQ(InterpreterBytes(program, bindings), 8 * (300 + 2 + 120 + 100));
  bindings.shape = {2000000000, 2000000000, 1};
  EXPECT_NEAR(InterpreterBytes(program, bindings), 8 * 5 * 4e18, 1e12);
}

}  // namespace
}  // namespace lamina::runtime
