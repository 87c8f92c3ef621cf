#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "frontend/frontend.h"
#include "gtest/gtest.h"
#include "ir/diagnostic.h"
#include "ir/location.h"
#include "ir/print.h"

namespace lamina::frontend {
namespace {

constexpr std::string_view kDeclarations = R"(
grid((9, 9), space_order=4)
param n = 4
field m, damp, out
field u(time_order=1)
points src, rec
array A(shape=(4, 4), role=input)
array C(shape=4)
nest sum(i=4, j=4) { C[i] += A[i, j] }
)";

void ExpectMessage(std::string_view text, std::string_view words) {
  const absl::Status status = Parse(text).status();
  EXPECT_TRUE(absl::IsInvalidArgument(status) &&
              absl::StrContains(status.message(), words))
      << text.substr(0, 400) << "\n"
      << status;
}

// The caret must lie under the part of `marked` between two `$`.
void ExpectRefusal(std::string_view marked, std::string_view words,
                   std::string_view before = kDeclarations) {
  std::string text = absl::StrCat(before, marked);
  const int offset = static_cast<int>(text.find('$'));
  const int length = static_cast<int>(text.rfind('$')) - offset - 1;
  std::erase(text, '$');
  ExpectMessage(text, words);
  const absl::Status status = Parse(text).status();
  const ir::Location where = ir::LocationOf(status);
  EXPECT_TRUE(where.offset == offset && where.length == length)
      << marked << "\n"
      << ir::RenderDiagnostic(status, "test", text);
}

std::string Repeat(std::string_view text, int count) {
  std::string result;
  for (int i = 0; i < count; ++i) result += text;
  return result;
}

TEST(Refuses, FilesThatAreNotPrograms) {
  ExpectMessage("", "empty");
  ExpectMessage("# nothing\ngrid(8)\nfield u\n", "empty");
  ExpectMessage("\xff\xfeg", "UTF-16");
  ExpectMessage(std::string_view("\x93NUMPY\1\0", 8), "binary");
  ExpectMessage(std::string(5 << 20, ' '), "4 MiB");
}

TEST(Refuses, BadCharacters) {
  ExpectRefusal("options({$\u2018$expand\u2019: True})", "typographic quote");
  ExpectRefusal("out = m $\u2212$ 1", "minus sign");
  ExpectRefusal("out = m$^$2", "a**b");
  ExpectRefusal("out = $2m$", "needs a *");
  ExpectRefusal("out = $1e999$", "too large");
  ExpectRefusal("options({$'$expand: True})", "never closed");
}

TEST(Refuses, BadSyntax) {
  ExpectRefusal("out = sin$($m\nout = 1", "never closed");
  ExpectRefusal("out = m$)$", "closes nothing");
  ExpectRefusal("out = $($m]", "closed by ']'");
  ExpectRefusal("out = m +$$\n 1", "round brackets");
  ExpectRefusal("out = m $damp$", "missing operator");
  ExpectRefusal("$feild$ v", "did you mean 'field'");
  ExpectRefusal("$Eq$(u, 1)", "TARGET = VALUE");
  ExpectRefusal("field v(staggered=x)$,$ w", "one list of options");
  ExpectRefusal("out = m < 1 $&$ damp < 1", "round brackets");
}

TEST(Refuses, BadNames) {
  ExpectRefusal("out = $dmap$", "did you mean 'damp'");
  ExpectRefusal("out = $late$\nfield late", "before it is declared");
  ExpectRefusal("out = m.$laplce$", "did you mean 'laplace'");
  ExpectRefusal("out = $Abs$(m)", "did you mean 'abs'");
  ExpectRefusal("field v($time_ordr$=1)", "did you mean 'time_order'");
  ExpectRefusal("field v(outside=$periodc$)", "did you mean 'periodic'");
  ExpectRefusal("options({'$cire_mod$': 'x'})", "did you mean 'cire-mode'");
  ExpectRefusal("param $m$ = 1", "already declared as a field");
  ExpectRefusal("param $dt$ = 1", "built-in");
  ExpectRefusal("out = 1 on $m$", "not a region");
}

TEST(Refuses, AxesThatTheGridLacks) {
  ExpectRefusal("out = $m.dz$", "no z axis");
  ExpectRefusal("out = $h_z$", "no z axis");
  ExpectRefusal("field v(staggered=$z$)", "no z axis");
  ExpectRefusal("$field v$", "no grid", "");
}

TEST(Refuses, BadValues) {
  ExpectRefusal("grid(8, spacing=$-1$)", "greater than zero", "");
  ExpectRefusal("grid((8, $0$))", "from 1", "");
  ExpectRefusal("grid((8, 8), origin=$(1, 2, 3)$)", "2 axes", "");
  ExpectRefusal("grid(8, space_order=$1000000$)", "from 2 to 64", "");
  ExpectRefusal("out = m.dx(order=$3$)", "even");
  ExpectRefusal("out = m.dx(order=$n$)", "cannot use parameters");
  ExpectRefusal("out = $m.dx99$", "order 16");
  ExpectRefusal("out = m.dx(weights=$[1, 2]$)", "5 points");
  ExpectRefusal("out = m + $1/0$", "divides by zero");
  ExpectRefusal("out = $sqrt(-1)$", "not a finite");
  ExpectRefusal("out = m[$y$, x]", "x plus or minus");
  ExpectRefusal("out = m[$x + 0.5$, y]", "whole number");
  ExpectRefusal("points p(at=[$(1, 2, 3)$])", "2 axes");
  ExpectRefusal("points p = $m$", "cannot use fields");
  ExpectRefusal("region r(x=($0.5$, None))", "whole number");
  ExpectRefusal("$grid(8)$", "already has");
}

TEST(Refuses, LevelsThatAFieldDoesNotKeep) {
  ExpectRefusal("out = $m.forward$", "time_order=1");
  ExpectRefusal("out = $u.backward$", "declare it with time_order=2");
  ExpectRefusal("out = $u.dt2$", "declare it with time_order=2");
  ExpectRefusal("out = $u.forward$.forward", "no level n+2");
  ExpectRefusal("field v(time_order=2); $v.backward$ = 1",
                "earlier time level");
  ExpectRefusal("field v = $u.forward$", "other time levels");
}

TEST(Refuses, EquationsThatSolveCannotSolve) {
  ExpectRefusal("out = solve($u.forward**2 - m$, u.forward)", "not linear");
  ExpectRefusal("out = solve($m/u.forward$, u.forward)", "not linear");
  ExpectRefusal("out = solve($u - m$, u.forward)", "does not depend");
  ExpectRefusal("out = solve($u.forward - u.forward$, u.forward)",
                "does not depend");
  ExpectRefusal("out = solve($u.dt - u.forward.dx$, u.forward)", "implicit");
  ExpectRefusal("out = solve($u.dt[x+1, y]$, u.forward)", "implicit");
  ExpectRefusal("out = solve(u.dt, $2*u$)", "one time level");
}

TEST(Refuses, StatementsThatDependOnTheOrderOfPoints) {
  ExpectRefusal("out = $out[x+1, y]$", "while it writes");
  ExpectRefusal("u.forward += $u.forward.dx$", "while it writes");
  ExpectRefusal("inject u += $src*u$", "while it adds");
}

TEST(Refuses, MisusedPointsAndTargets) {
  ExpectRefusal("inject u += $m$", "no points");
  ExpectRefusal("inject u += src*$rec$", "second set");
  ExpectRefusal("inject u $=$ src", "+=");
  ExpectRefusal("inject u += ($2*src$).dx", "the points alone");
  ExpectRefusal("out = $src$", "only by inject");
  ExpectRefusal("sample $m$ = u", "not a set of points");
  ExpectRefusal("$out[x+1, y]$ = 1", "move the offset");
  ExpectRefusal("$n$ = 1", "only a field");
}

TEST(Refuses, WhatIsInfiniteOutsideTheDomain) {
  ExpectRefusal("out = (u.dx/$m$).dx", "declare m with outside=edge");
  ExpectRefusal("out = ($m$**-2).dy", "negative power");
  ExpectRefusal("out = log($n*m$).dx", "log");
  ExpectRefusal("let g = 1/$m$; out = g[x+1, y]", "outside=edge");
  ExpectRefusal("region r(x=(1, -1)); out = (1/$m$).dx on r", "outside=edge");
}

TEST(Refuses, BadNests) {
  ExpectRefusal("nest f(i=4) { $A[i, i]$ = 1 }", "role=input");
  ExpectRefusal("nest f(i=4) { C[$i*i$] = 1 }", "affine");
  ExpectRefusal("nest f(i=4) { C[$i/2$] = 1 }", "affine");
  ExpectRefusal("nest f(i=4) { C[i] = $A[i]$ }", "rank 2");
  ExpectRefusal("nest f(i=4) { C[i] = $m$ }", "cannot use fields");
  ExpectRefusal("nest f(i=4, j=$i$) { C[i] = 1 }", "cannot use loop indices");
  ExpectRefusal("nest f($n$=4) { C[n] = 1 }", "parameter");
  ExpectRefusal("nest $f$(i=4) {}", "assigns nothing");
  ExpectRefusal("out = $C[0]$", "inside a nest");
}

TEST(Refuses, BadPlans) {
  ExpectRefusal("plan sum { unroll($ii$) }", "unknown index");
  ExpectRefusal("plan sum { $vectorise$(i) }", "did you mean 'vectorize'");
  ExpectRefusal("plan sum { $j$ = split(i, 2) }", "already in use");
  ExpectRefusal("plan sum { ii = split(i, $0$) }", "from 1");
  ExpectRefusal("plan sum { cache($D$, level=1) }", "unknown name");
  ExpectRefusal("plan sum { cache(A, i, $index$=j) }", "twice");
  ExpectRefusal("plan sum { cache(A, i, location=$GLOBAL$) }", "SHARED");
  ExpectRefusal("plan u { cache($u.backward$, x) }", "time_order=2");
  ExpectRefusal("plan u { unroll($z$) }", "x and y");
  ExpectRefusal("plan $C$ {}", "not a nest");
  ExpectRefusal("plan u {}; plan $u$ {}", "two plans");
}

TEST(Limits, AreRefusedWithoutOverflowingTheStack) {
  const auto expect = [](const std::string& value, std::string_view words) {
    ExpectMessage(absl::StrCat(kDeclarations, "out = ", value), words);
  };
  expect(Repeat("(", 100000) + "m" + Repeat(")", 100000), "200 deep");
  expect(Repeat("-", 100000) + "m", "too deeply");
  expect(Repeat("m**", 100000) + "m", "too deeply");
  expect("m" + Repeat(".dx", 100000), "too deeply");
  expect("m" + Repeat("[x, y]", 100000), "too deeply");
  expect(Repeat("m + ", 100000) + "m", "4000 operations deep");
  expect("m" + Repeat(".dx", 990), "512 cells");
  expect("m[x+100000, y]", "512");
  expect("m" + Repeat(".laplace", 200), "5000000");
}

TEST(Limits, AdmitTheDeepestChainsOfLets) {
  for (const char* link : {"sin(E)", "E[x, y]", "stencil(E, x, [2])"}) {
    std::string text = absl::StrCat(kDeclarations, "let e0 = u\n");
    for (int i = 0; i < 3990; ++i) {
      absl::StrAppend(&text, "let e", i + 1, " = ",
                      absl::StrReplaceAll(link, {{"E", absl::StrCat("e", i)}}),
                      "\n");
    }
    const auto program = Parse(text + "out = e3990");
    ASSERT_TRUE(program.ok()) << program.status();
    EXPECT_TRUE(Parse(ir::ToSource(*program)).ok());
  }
}

TEST(Limits, AdmitWhatIsJustInside) {
  std::string lets = "let e0 = u\n";
  for (int i = 0; i <= 400; ++i) {
    absl::StrAppend(&lets, "let e", i + 1, " = e", i,
                    i % 2 == 0 ? ".dx(order=2)*1" : "[x, y]", "\n");
  }
  for (const std::string& statement :
       {"out = " + Repeat("m + ", 3990) + "m",
        "out = " + Repeat("sin(m + m*", 199) + "m" + Repeat(")", 199),
        "out = u" + Repeat(".forward.backward", 495), lets + "out = e401"}) {
    const auto program = Parse(absl::StrCat(kDeclarations, statement));
    ASSERT_TRUE(program.ok()) << program.status();
    EXPECT_TRUE(Parse(ir::ToSource(*program)).ok());
  }
}

}  // namespace
}  // namespace lamina::frontend
