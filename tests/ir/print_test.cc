#include "ir/print.h"

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/program.h"
#include "tests/support/parse.h"
#include "tests/support/random_program.h"

namespace lamina::ir {
namespace {

using testing::ParseOrDie;

constexpr std::string_view kFields = R"(
grid((8, 8, 8), space_order=8)
field a, b, c, out
field low(space_order=2)
field s(staggered=x)
field u(time_order=3)
)";

Equation First(const Program& program) {
  return std::get<Equation>(program.statements[0]);
}

std::string Reprint(std::string_view equation) {
  const Program program = ParseOrDie(absl::StrCat(kFields, equation));
  return ToSource(First(program), program);
}

// Prints a program and checks that the text gives the same equations.
void ExpectRoundTrip(const Program& program) {
  const std::string text = ToSource(program);
  const Program again = ParseOrDie(text);
  ASSERT_EQ(again.statements.size(), program.statements.size());
  for (int i = 0; i < program.statements.size(); ++i) {
    if (const auto* equation = std::get_if<Equation>(&program.statements[i])) {
      EXPECT_EQ(std::get<Equation>(again.statements[i]).value, equation->value)
          << text;
    }
  }
  for (int i = 0; i < program.fields.size(); ++i) {
    EXPECT_EQ(again.fields[i].initial, program.fields[i].initial) << text;
  }
  for (int i = 0; i < program.points.size(); ++i) {
    EXPECT_EQ(again.points[i].at, program.points[i].at);
  }
}

TEST(Print, CanonicalTextIsUnchanged) {
  for (const char* equation : {
           "out = a - (b - c) + a*(b*c)/(a + 1)",
           "out = -a**2 + (-a)**2 - -(a*b) + a**-b**c + (a**b)**c + (-2)**a",
           "out = (a + b).dx*c + (-a).dy2 + a.dx.dy + (2).dx",
           "out = a.dx(order=4) + low.dx + (a*low).dz(order=8) + a.dxl + a.dyr",
           "out = a.dx(shift=0.5) + a.dx(order=2, weights=[1, 0.1, -1])",
           "out = interp(s, x) + interp(s, x, order=8)",
           "out = interp(a, y, shift=0.25)",
           "out = stencil(a, z, weights=[1, 2], first=-3)",
           "out = where(a < b, min(a, 1e-30), sqrt(x*h_x + t)) + (a <= b)",
           "u.forward = u.backward.backward + u[x+1, y, z-2] + s[x, y, z]",
           "s = a[x, y, z]*x + b.dx",
       }) {
    EXPECT_EQ(Reprint(equation), equation);
  }
}

TEST(Print, SpellsOutWhatPlacingAgainWouldChange) {
  EXPECT_EQ(Reprint("out = (s*a)[x, y, z]"),
            "out = s[x, y, z]*interp(a, x, shift=0.5)");
  EXPECT_EQ(Reprint("out = (a*x)[x+2, y, z]"),
            "out = a[x+2, y, z]*(x + 2*h_x)");
}

TEST(Print, TemporariesAreFieldsWithTheGridsOrder) {
  const Program program =
      ParseOrDie(absl::StrCat(kFields, "s = interp(a, x, order=8) + a.dy"));
  const Expr value = First(program).value;
  const Expr r0 = GridRead("r0", 0, 3);
  EXPECT_EQ(ToSource(Equation{First(program).target,
                              WithOperands(value.operand(0), {r0}) *
                                  WithOperands(value.operand(1), {r0})},
                     program),
            "s = interp(r0, x, order=8)*r0.dy");
}

TEST(Print, ShowsGeneralSubscripts) {
  const Index i = Index::Variable("i");
  EXPECT_EQ(ToSource(Read("A", 0, {i * 2, Mod(i, 3)}) * IndexValue(i + 1), {}),
            "A[2*i, (i % 3)]*(i+1)");
}

TEST(Print, NamesSharedPartsOfAHugeExpression) {
  std::string text = absl::StrCat(kFields, "let part0 = a\n");
  for (int i = 0; i < 200; ++i) {
    absl::StrAppend(&text, "let part", i + 1, " = part", i, "*part", i,
                    " + part", i, "\n");
  }
  const Program program = ParseOrDie(text + "out = part200");
  EXPECT_TRUE(ToSource(First(program), program).ends_with("..."));
  const std::vector<std::string> lines =
      ToSourceLines({First(program)}, program);
  EXPECT_EQ(lines.size(), 200);
  EXPECT_EQ(lines.front(), "let part201 = a*a + a");
  ExpectRoundTrip(program);
}

TEST(Print, BreaksUpWhatIsTooDeepToParse) {
  std::string text = absl::StrCat(kFields, "let e0 = a\n");
  for (int i = 0; i < 1900; ++i) {
    absl::StrAppend(&text, "let e", i + 1, " = sin(b - e", i, ")\n");
  }
  ExpectRoundTrip(ParseOrDie(text + "out = e1900"));
}

TEST(Print, EveryKindOfStatementIsUnchanged) {
  constexpr std::string_view kText =
      R"(grid(shape=(9, 8), spacing=(0.1, 2), origin=(-1, 0), space_order=4, dtype=float64)
time(dt=0.25, steps=7)
options({'cire-mode': ('1pass', 'x|y'), 'gpu-flip-derivs': False})
param n = 4
field m(outside=edge) = 1 + x
field u(time_order=2, staggered=(x, y), space_order=2)
points p(at=[(n, h_y), (0, 1)], interpolation=sinc) = sin(t)
region r(y=(n, None))
array A(shape=(2*n+1,), role=const, layout=(2,), dtype=float64) = i0*n
array B(shape=(n, 3), role=temp, layout=LAST_MAJOR, dtype=float32) = A[i0+i1]

u.forward = u.backward on r
inject u.forward += p*dt
sample p = u
nest k(i=n, j=3) {
  B[i, j] += A[2*i]*j
  B[i, 0] = 1
}

plan k(target=cuda) {
  ii = split(i, 2)
  reorder(i, j, ii)
  bind(i, BLOCK_X)
  AA = cache(A, index=j, trigger_index=i, layout=(1,), level=1, trigger_level=2, max_elements=9, element_type=bfloat16, strategy=BLOCKED, thrifty=True, location=SHARED, double_buffer=True, double_buffer_location=PRIVATE, vectorize=False)
  cache(AA, level=1)
  unroll(ii)
}

plan u {
  cache(u.backward, index=y, reads=(x, y), rolling=True, copy=ASYNC)
  cache(r0, index=y, reads=x)
  parallelize(x, y)
  vectorize(y)
  prefetch(x, distance=3)
  distribute(y)
  occupancy(2)
}
)";
  EXPECT_EQ(ToSource(ParseOrDie(kText)), kText);
}

TEST(Print, RandomProgramsRoundTrip) {
  for (int seed = 0; seed < 200; ++seed) {
    const std::string text = testing::RandomProgram(seed);
    SCOPED_TRACE(text);
    ExpectRoundTrip(ParseOrDie(text));
    const std::string nest =
        ToSource(ParseOrDie(testing::RandomNest(seed).text));
    EXPECT_EQ(ToSource(ParseOrDie(nest)), nest);
  }
}

TEST(Print, ShippedKernelsRoundTrip) {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator("kernels")) {
    if (entry.path().extension() != ".stencil") continue;
    std::stringstream text;
    text << std::ifstream(entry.path()).rdbuf();
    ExpectRoundTrip(ParseOrDie(text.str()));
    ++count;
  }
  EXPECT_GE(count, 8);
}

}  // namespace
}  // namespace lamina::ir
