#include "ir/program.h"

#include <string>
#include <string_view>
#include <variant>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "frontend/frontend.h"
#include "gtest/gtest.h"
#include "ir/expr.h"
#include "ir/location.h"
#include "ir/plan.h"
#include "ir/print.h"
#include "tests/support/parse.h"

namespace lamina::frontend {
namespace {

using testing::ParseOrDie;

constexpr std::string_view kMatmul = R"(
array A, B(shape=(8, 8), role=input)
array C(shape=(8, 8))
nest mm(i=8, j=8, k=8) { C[i, j] += A[i, k]*B[k, j] }
)";

std::string LastStatement(std::string_view text) {
  const ir::Program program = ParseOrDie(text);
  return ir::ToSource(program.statements.back(), program);
}

std::string LastDirective(std::string_view body) {
  return ir::ToSource(
      ParseOrDie(absl::StrCat(kMatmul, "plan mm {\n", body, "}"))
          .plans[0]
          .directives.back());
}

TEST(Text, IsReadAsPeopleSaveIt) {
  const std::string clean =
      "grid(shape=(8,\n 8,)) # \xe9t\xe9\nfield u\nu = 1 + \\\n x\n";
  const std::string expected = ir::ToSource(ParseOrDie(clean));
  for (const std::string& text :
       {absl::StrReplaceAll(clean, {{"\n", "\r\n"}}),
        absl::StrReplaceAll(clean, {{"\n", "\r"}}),
        absl::StrReplaceAll(clean, {{" ", "\t"}, {"\n", "\n  "}}),
        absl::StrReplaceAll(clean, {{" ", "\u00a0"}}), "\ufeff" + clean}) {
    EXPECT_EQ(ir::ToSource(ParseOrDie(text)), expected);
  }
}

TEST(Names, MayBeKeywordsOfCOrOfTheLanguage) {
  for (const char* name : {"int", "for", "double", "new", "time", "grid",
                           "sample", "field", "on", "plan", "let", "line"}) {
    EXPECT_EQ(
        LastStatement(absl::StrReplaceAll(
            "grid(8); field N(time_order=1); region r(); N.forward = N on r",
            {{"N", name}})),
        absl::StrCat(name, ".forward = ", name, " on r"));
  }
}

TEST(Declarations, DefaultsFoldEarlierDefaults) {
  const ir::Program program = ParseOrDie(R"(
    param n = 8; param twice = 2*n
    grid((n, twice), spacing=0.5, dtype=np.float64)
    time(dt=h_x/5, steps=0.3/0.1)
    field u; u = dt)");
  EXPECT_EQ(program.parameters[1].value, 16);
  EXPECT_EQ(program.grid.shape[1], 16);
  EXPECT_EQ(program.type, ir::ScalarType::kFloat64);
  EXPECT_EQ(program.dt, 0.1);
  EXPECT_EQ(program.steps, 3);
}

TEST(Declarations, ALineIncludesBothEndsAndKeepsParameters) {
  const ir::Program program = ParseOrDie(R"(
    grid((8, 8)); param depth = 1; field u
    points rec(at=[line((1, depth), (7, depth), 4), (0, 0)])
    sample rec = u)");
  std::string text;
  for (const ir::Expr e : program.points[0].at) {
    text += ir::ToSource(e, program) + " ";
  }
  EXPECT_EQ(text, "1 depth 3 depth 5 depth 7 depth 0 0 ");
}

TEST(Outside, AllowsADivisorThatIsNotZeroWhereItIsNeeded) {
  for (const char* statement :
       {"out = (u.dx/rho).dx", "out = u.dx/m", "out = (u/(1 + m)).dx",
        "out = (u/m).dx on inner", "out = where(m > 0, u/m, 0).dx",
        "out = (m**2).dx", "sample rec = u/m", "inject u += rec/m"}) {
    EXPECT_TRUE(Parse(absl::StrCat("grid(9); field u, m, out; points rec;"
                                   "field rho(outside=edge);"
                                   "region inner(x=(1, -1));",
                                   statement))
                    .ok())
        << statement;
  }
}

TEST(Options, PointInsideTheirQuotes) {
  constexpr std::string_view kText =
      "grid(8); field u; u = 1; options({'cire-mode': (\"1pass\", 'x|y'),})";
  const ir::Options options = ParseOrDie(kText).options;
  ASSERT_EQ(options.cire_modes.size(), 2);
  EXPECT_EQ(options.cire_modes[1].value, "x|y");
  EXPECT_EQ(options.cire_modes[1].where.offset, kText.find("x|y"));
}

TEST(Options, AreSetByFlags) {
  ir::Options options;
  EXPECT_TRUE(SetOption("gpu-flip-derivs", "False", options).ok());
  EXPECT_TRUE(SetOption("expand", "1", options).ok());
  EXPECT_TRUE(SetOption("cire-mode", "'x:stag'", options).ok());
  EXPECT_EQ(options.flip_derivatives, false);
  EXPECT_TRUE(options.expand.value);
  EXPECT_EQ(options.cire_modes[0].value, "x:stag");
  EXPECT_FALSE(options.cire_modes[0].where.known());
  EXPECT_FALSE(SetOption("expand", "maybe", options).ok());
  EXPECT_FALSE(SetOption("expnd", "True", options).ok());
}

TEST(Nests, OnlyAdditionsAccumulate) {
  EXPECT_EQ(LastStatement(R"(
    param n = 4
    array x, y(shape=2*n)
    nest f(i=n) { let s = x[2*(i + 1) - 1]; y[i] -= s; y[n + i] *= s + i })"),
            "nest f(i=n) {\n  y[i] += -x[2*i+1]\n"
            "  y[i+n] = y[i+n]*(x[2*i+1] + i)\n}");
}

TEST(Plans, TakeAccerasSpellings) {
  EXPECT_EQ(LastDirective("AA = plan.cache(A, level=2)"),
            "AA = cache(A, level=2)");
  EXPECT_EQ(LastDirective("AA = plan.cache(A, level=2, "
                          "layout=acc.Array.Layout.FIRST_MAJOR)"),
            "AA = cache(A, layout=FIRST_MAJOR, level=2)");
  EXPECT_EQ(LastDirective("AA = plan.cache(A, index=j)"),
            "AA = cache(A, index=j)");
  EXPECT_EQ(LastDirective("AA = plan.cache(A, max_elements=1024)"),
            "AA = cache(A, max_elements=1024)");
  EXPECT_EQ(LastDirective("AA = plan.cache(A, level=4)\n"
                          "AAA = plan.cache(AA, level=2)"),
            "AAA = cache(AA, level=2)");
  EXPECT_EQ(LastDirective("v100 = Target(Target.Model.NVIDIA_V100)\n"
                          "AA = plan.cache(A, i, "
                          "location=v100.MemorySpace.SHARED)"),
            "AA = cache(A, index=i, location=SHARED)");
  EXPECT_EQ(LastDirective("cache(A, None, None, None, 1, None, None, "
                          "acc.ScalarType.float16, CacheStrategy.AUTO, "
                          "vectorize=AUTO)"),
            "cache(A, level=1, element_type=float16)");
  EXPECT_EQ(LastDirective("ii = schedule.split(i, 4)\n"
                          "plan.parallelize(indices=(i, ii))"),
            "parallelize(i, ii)");
  EXPECT_EQ(LastDirective("plan.bind(mapping={i: v100.GridUnit.THREAD_Y})"),
            "bind(i, THREAD_Y)");
}

TEST(Plans, KeepEachArgumentsPlace) {
  const std::string text =
      absl::StrCat("plan mm { cache(A, level=-12) }", kMatmul);
  const ir::Program program = ParseOrDie(text);
  const ir::Location where =
      std::get<ir::CacheRequest>(program.plans[0].directives[0]).level->where;
  EXPECT_EQ(text.substr(where.offset, where.length), "-12");
}

}  // namespace
}  // namespace lamina::frontend
