#include "ir/verify.h"

#include <variant>

#include "absl/status/status.h"
#include "gtest/gtest.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/program.h"
#include "tests/support/parse.h"

namespace lamina::ir {
namespace {

Program Sound() {
  return testing::ParseOrDie(
      "grid((8, 8)); field u(time_order=1); u.forward = u.dx");
}

TEST(Verify, RefusesBrokenValues) {
  for (const Expr value :
       {Symbol("undeclared"), GridRead("v", 0, 2), GridRead("u", -1, 2),
        GridRead("u", 0, 3), Coordinate(2, false), Spacing(2),
        IndexValue(Index::Variable("i")), Constant(1) / Constant(0),
        Slice(Time(), Time(), 1)}) {
    Program program = Sound();
    std::get<Equation>(program.statements[0]).value = value;
    EXPECT_EQ(Verify(program).code(), absl::StatusCode::kInternal);
  }
}

TEST(Verify, RefusesAnOffsetTargetAndARepeatedName) {
  Program program = Sound();
  std::get<Equation>(program.statements[0]).target = GridRead("u", 1, 2, {1});
  EXPECT_FALSE(Verify(program).ok());
  program = Sound();
  program.parameters.push_back({"u"});
  EXPECT_FALSE(Verify(program).ok());
}

}  // namespace
}  // namespace lamina::ir
