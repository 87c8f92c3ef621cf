#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gtest/gtest.h"
#include "ir/expr.h"
#include "ir/print.h"
#include "ir/program.h"
#include "ir/stencil.h"
#include "ir/traverse.h"
#include "tests/support/parse.h"

namespace lamina::frontend {
namespace {

using ir::Expr;
using ir::Staggering;

ir::Program WithFields(std::string_view statements) {
  return testing::ParseOrDie(absl::StrCat(R"(
    grid((9, 9), space_order=4)
    field a, c, out
    field low(space_order=2)
    field b, half(staggered=x)
    field corner(staggered=(x, y))
    field p, q(time_order=2)
    field v(time_order=1, staggered=x)
    points rec
  )",
                                          statements));
}

Expr Value(std::string_view statements) {
  return std::get<ir::Equation>(WithFields(statements).statements[0]).value;
}

std::string Text(std::string_view equation) {
  const ir::Program program = WithFields(equation);
  return ir::ToSource(std::get<ir::Equation>(program.statements[0]).value,
                      program);
}

// Each stencil's axis and taps, inner ones first. A capital is a derivative.
std::string Taps(std::string_view equation) {
  std::string text;
  for (const Expr e : ir::Collect({Value(equation)}, ir::Op::kStencil)) {
    const ir::Stencil& stencil = e.stencil();
    absl::StrAppend(&text, text.empty() ? "" : " ",
                    std::string(1, (stencil.order > 0 ? "XY" : "xy")[e.axis()]),
                    "[", stencil.first, ",", stencil.last(), "]");
  }
  return text;
}

TEST(Arithmetic, FollowsPython) {
  EXPECT_EQ(Text("out = -2**2"), "-4");
  EXPECT_EQ(Text("out = 2**-1*4"), "2");
  EXPECT_EQ(Text("out = 2**3**2"), "512");
  EXPECT_EQ(Text("out = 1/2 - 1 - 1"), "-1.5");
  EXPECT_EQ(Text("out = -7//2 + -7 % 2*10"), "6");
  EXPECT_EQ(Text("out = 1_000 + .5 + 25e-2 + 1. + 1E+1"), "1011.75");
  EXPECT_EQ(Text("out = max(1, 3, 2,)"), "3");
}

TEST(Arithmetic, ConditionsAreOneOrZero) {
  EXPECT_EQ(Text("out = where(a > c, 1, 2) + (a >= c)"),
            "where(c < a, 1, 2) + (c <= a)");
  EXPECT_EQ(Text("out = 0 < a <= 1"), "(0 < a)*(a <= 1)");
  EXPECT_EQ(Text("out = 3 > 2 > 1"), "1");
  EXPECT_EQ(Text("out = (3 > 2) > 1"), "0");
  EXPECT_EQ(Text("out = not 1 == 2 and 1 != 1 or 2 < 1"), "0");
  EXPECT_EQ(Text("out = (1 < 2) | (1 < 2) & (2 < 1)"), "1");
}

TEST(Arithmetic, RickerIsItsFormula) {
  EXPECT_EQ(Value("out = ricker(10)"),
            Value("let r = pi*10*(t - 0.1); out = (1 - 2*r**2)*exp(-r**2)"));
  EXPECT_EQ(Value("out = ricker(t0=0.1, f0=10)"), Value("out = ricker(10)"));
}

TEST(Arithmetic, CompoundAssignmentReadsTheTarget) {
  EXPECT_EQ(Text("p.forward -= a + c"), "p.forward - (a + c)");
}

TEST(Placement, AveragesAFieldThatLiesElsewhereWithXInnermost) {
  EXPECT_EQ(Taps("corner = a"), "x[0,1] y[0,1]");
  EXPECT_EQ(Taps("out = corner"), "x[-1,0] y[-1,0]");
  EXPECT_EQ(Text("half = sin(a)*b"), "sin(interp(a, x))*b");
}

TEST(Placement, CoordinatesIncludeTheHalfCell) {
  EXPECT_EQ(Value("half = x*y"),
            ir::Coordinate(0, true) * ir::Coordinate(1, false));
  EXPECT_EQ(Value("half = (x*a).dx").operand(0).operand(0),
            ir::Coordinate(0, false));
}

TEST(Placement, WeightsAreStaggeredOffTheOperandsLattice) {
  EXPECT_EQ(Taps("out = a.dx"), "X[-2,2]");
  EXPECT_EQ(Taps("half = a.dx"), "X[-1,2]");
  EXPECT_EQ(Taps("out = b.dx"), "X[-2,1]");
  EXPECT_EQ(Taps("half = a.dy"), "x[0,1] Y[-2,2]");
  EXPECT_EQ(Text("out = interp(a, x, y, order=8)"), "a");
  EXPECT_EQ(Taps("corner = interp(a, y, x, order=4)"), "y[-1,2] x[-1,2]");
}

TEST(Placement, TheLatticeIsTheFirstTimeVaryingFieldsElseTheFirstFields) {
  EXPECT_EQ(Text("out = (a*v).dx"), "(interp(a, x)*v).dx");
  EXPECT_EQ(Text("out = (a*b).dx"), "(a*interp(b, x)).dx");
  EXPECT_EQ(Text("out = (b*a).dx"), "(b*interp(a, x)).dx");
}

TEST(Placement, FirstMeansInTheSourceBeforeFolding) {
  EXPECT_EQ(Taps("out = (0*b + a).dx"), "x[0,1] X[-2,1]");
  EXPECT_EQ(Text("out = (b > a).dx"), "(interp(a, x) < b).dx");
  EXPECT_EQ(Text("let g = a; out = (b + g).dx"), "(b + interp(a, x)).dx");
}

TEST(Placement, FieldsInsideADerivativeOnTheAxisCountLast) {
  EXPECT_EQ(Taps("out = (b*p.dx).dx"), "X[-1,2] X[-2,1]");
  EXPECT_EQ(Taps("out = p.dx.dx"), "X[-2,2] X[-2,2]");
  EXPECT_EQ(Taps("out = (b*p.dy).dx"), "x[-1,0] Y[-2,2] X[-2,2]");
}

TEST(Placement, ShiftsSidesAndPlainStencilsIgnoreTheLocation) {
  for (const char* value : {"a.dx(shift=-0.5)", "a.dxl", "a[x+1, y]",
                            "stencil(a, x, weights=[1, 2], first=0)"}) {
    EXPECT_EQ(Value(absl::StrCat("half = ", value)),
              Value(absl::StrCat("out = ", value)));
  }
  EXPECT_EQ(Taps("out = a.dx(shift=0.5) + a.dxl + a.dyr"),
            "X[-1,2] X[-3,1] Y[-1,3]");
}

TEST(Placement, AnOffsetMovesAWholeExpression) {
  EXPECT_EQ(Value("let g = a*x + p.dy; out = g[x+1, y-2]"),
            ir::Shift(Value("out = a*x + p.dy"), {1, -2}));
}

TEST(Placement, SampleIsWhereItsFieldsAgree) {
  const auto lattice = [](std::string_view statement) {
    return std::get<ir::Sample>(WithFields(statement).statements[0]).lattice;
  };
  EXPECT_EQ(lattice("sample rec = v*b"), (ir::Lattice{true, false, false}));
  EXPECT_EQ(lattice("sample rec = v*corner"), ir::Lattice{});
}

TEST(Placement, TakesLinearTimeOnReusedLets) {
  std::string text = "let e0 = a\n";
  for (int i = 0; i < 200; ++i) {
    absl::StrAppend(&text, "let e", i + 1, " = e", i, "*e", i, " + e", i, "\n");
  }
  EXPECT_EQ(ir::PostOrder({Value(text + "half = e200.dy")}).size(), 403);
}

TEST(Stencils, CarryTheirOrderAndStaggering) {
  const auto kind = [](std::string_view equation) {
    return Value(equation).stencil().staggering;
  };
  EXPECT_EQ(kind("out = a.dx"), Staggering::kCentered);
  EXPECT_EQ(kind("out = a.dxr"), Staggering::kCentered);
  EXPECT_EQ(kind("half = a.dx"), Staggering::kStaggered);
  EXPECT_EQ(kind("out = a.dx(shift=-0.5)"), Staggering::kStaggered);
  EXPECT_EQ(kind("out = interp(a, x, shift=0.25)"), Staggering::kUnknown);
  EXPECT_EQ(kind("out = a.dx(shift=1)"), Staggering::kUnknown);
  EXPECT_FALSE(Value("out = stencil(a, x, [1, 2, 1])").stencil().order);
}

TEST(Stencils, EquivalentSpellingsAreOneNode) {
  EXPECT_EQ(Value("out = a.dxc"), Value("out = a.dx"));
  EXPECT_EQ(Value("out = a.dx(order=4, shift=0)"), Value("out = a.dx"));
  EXPECT_EQ(Value("out = a.dx2dy"), Value("out = a.dx2.dy"));
  EXPECT_EQ(Value("out = a.laplace"), Value("out = a.dx2 + a.dy2"));
  EXPECT_EQ(Value("out = interp(b, x)"), Value("out = b"));
}

TEST(Stencils, DefaultToTheLowestSpaceOrder) {
  EXPECT_EQ(Taps("out = (a*low).dx"), "X[-1,1]");
}

TEST(Stencils, UseTheUsersWeightsOnAStaggeredField) {
  const ir::Stencil stencil =
      Value("out = v.dx(weights=[1/8, -1, 1, -1/8])").stencil();
  EXPECT_EQ(stencil.weights, (std::vector{0.125, -1.0, 1.0, -0.125}));
  EXPECT_EQ(stencil.first, -2);
  EXPECT_EQ(stencil.order, 1);
}

TEST(Time, DifferencesMoveWhatVariesInTime) {
  EXPECT_EQ(Text("out = (a*p).dt"), "(a*p.forward - a*p)/dt");
  EXPECT_EQ(Text("out = p.dtc"), "(p.forward - p.backward)/(2*dt)");
  EXPECT_EQ(Text("out = p.dtl"), "(p - p.backward)/dt");
  EXPECT_EQ(Text("out = p.dt2"), "(p.forward - 2*p + p.backward)/dt**2");
  EXPECT_EQ(Text("out = p.dx.dt"), "(p.forward.dx - p.dx)/dt");
  EXPECT_EQ(Text("out = p.dt.dx"), "((p.forward - p)/dt).dx");
  EXPECT_EQ(Text("out = sin(t).backward"), "sin(t - dt)");
  EXPECT_EQ(Value("out = p[x+1, y].forward"), Value("out = p.forward[x+1, y]"));
  EXPECT_EQ(Value("out = p[t+1, x+1, y]"), Value("out = p.forward[x+1, y]"));
}

TEST(Solve, KeepsProductsWhole) {
  EXPECT_EQ(Text("p.forward = solve(p.dt - a*(c + p.dx), p.forward)"),
            "(p/dt + a*(c + p.dx))/(1/dt)");
  EXPECT_EQ(Text("out = solve(a - (c - out*2)*q, out)"), "(c*q - a)/(2*q)");
  EXPECT_EQ(Text("out = solve(where(a < 0, out, -out + c), out)"),
            "where(a < 0, 0, -c)/where(a < 0, 1, -1)");
}

TEST(Solve, FindsTheRootWhateverTheSigns) {
  for (const char* outer : {"(E)", "-(E)", "(E)/-c", "-2*(E)"}) {
    for (const char* inner : {"a*out + c", "c - out*a", "-out/a - c - out",
                              "-c + (1 - out)*-a", "out - (-a*out - -c)"}) {
      const std::string equation = absl::StrReplaceAll(outer, {{"E", inner}});
      double root = 0;
      ir::Rewriter evaluate([&root](Expr e) {
        if (e.op() != ir::Op::kRead) return e;
        return ir::Constant(e.name() == "out" ? root : e.name() == "a" ? 3 : 7);
      });
      root = evaluate(Value("out = solve(" + equation + ", out)")).value();
      EXPECT_NEAR(evaluate(Value("out = " + equation)).value(), 0, 1e-13)
          << equation;
    }
  }
}

TEST(Solve, WorksOnTheUnknownsLattice) {
  EXPECT_EQ(Taps("v.forward = solve(v.dt - p.dx, v.forward)"), "X[-1,2]");
  EXPECT_EQ(Text("out = solve(v.forward - b, v.forward)"), "interp(b, x)");
}

}  // namespace
}  // namespace lamina::frontend
