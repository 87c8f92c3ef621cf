#include <cstdlib>
#include <limits>
#include <numbers>
#include <set>
#include <string>
#include <string_view>

#include "absl/strings/str_split.h"
#include "codegen/names.h"
#include "codegen/print_expr.h"
#include "codegen/writer.h"
#include "gtest/gtest.h"
#include "ir/expr.h"
#include "ir/scalar_type.h"

namespace lamina::codegen {
namespace {

using Space = Names::Space;
constexpr ir::ScalarType kSingle = ir::ScalarType::kFloat32;
constexpr ir::ScalarType kDouble = ir::ScalarType::kFloat64;

TEST(Names, ChangeOnlyWhatIsUnsafe) {
  Names names;
  EXPECT_EQ(names.Of(Space::kMemory, "rho"), "rho");
  EXPECT_EQ(names.Of(Space::kMemory, "A"), "A");
  EXPECT_EQ(names.Of(Space::kMemory, "u.forward"), "u_forward");
  EXPECT_EQ(names.Of(Space::kMemory, "__asm__"), "asm_");
  for (const std::string name : {"int", "linux", "errno", "NULL", "threadIdx",
                                 "team", "f32x4", "lamina_sin"}) {
    EXPECT_EQ(names.Of(Space::kMemory, name), name + "_");
  }
}

TEST(Names, AreDistinctAndStable) {
  Names names;
  std::set<std::string> seen;
  for (const Space space : {Space::kMemory, Space::kInteger, Space::kReal}) {
    for (const char* name : {"a_b", "a.b", "a__b", "_a_b_", "a_b_2_", "_"}) {
      const std::string identifier = names.Of(space, name);
      EXPECT_TRUE(seen.insert(identifier).second) << identifier;
      EXPECT_EQ(names.Of(space, name), identifier);
    }
  }
}

TEST(Identifier, IsMadeFromAnyFileName) {
  EXPECT_EQ(Identifier("2d wave-é.v1"), "n2d_wave_v1");
  EXPECT_EQ(Identifier("..."), "n");
}

TEST(Literal, HasItsType) {
  EXPECT_EQ(Literal(2, kSingle), "2.0f");
  EXPECT_EQ(Literal(0.1, kSingle), "0.1f");
  EXPECT_EQ(Literal(1e30, kDouble), "1e+30");
  EXPECT_EQ(Literal(1e-60, kSingle), "0.0f");
  EXPECT_EQ(Literal(-1e60, kSingle), "(-1.0f / 0.0f)");
  EXPECT_EQ(Literal(std::numeric_limits<double>::quiet_NaN(), kDouble),
            "(0.0 / 0.0)");
}

TEST(Literal, LosesNoDigit) {
  for (const double value : {std::numbers::pi, -1.0 / 3, 1e-30 / 7, 1e22 / 3}) {
    EXPECT_EQ(std::strtod(Literal(value, kDouble).c_str(), nullptr), value);
    EXPECT_EQ(std::strtof(Literal(value, kSingle).c_str(), nullptr),
              static_cast<float>(value));
  }
}

TEST(Value, KeepsTheOrderOfOperations) {
  Names names;
  ExprPrinter print(kSingle, names);
  const ir::Expr a = ir::Symbol("a");
  const ir::Expr b = ir::Symbol("b");
  const ir::Expr c = ir::Symbol("c");
  EXPECT_EQ(print.Value(a - (b - c)), "a - (b - c)");
  EXPECT_EQ(print.Value(a / (b * c)), "a/(b*c)");
  EXPECT_EQ(print.Value((a + b) * c), "(a + b)*c");
}

TEST(Comment, CannotBecomeCodeOrSwallowIt) {
  Writer out;
  out.Comment("a */ b\n#error x\r#error y \\\nz ?\?/");
  EXPECT_EQ(out.text().find_first_of("\\?\r"), std::string::npos);
  for (const std::string_view line :
       absl::StrSplit(out.text(), '\n', absl::SkipEmpty())) {
    EXPECT_TRUE(line.starts_with("//")) << line;
  }
}

TEST(Quoted, EscapesWhatWouldEndTheLiteral) {
  EXPECT_EQ(Quoted("a\"\\\n"), R"("a\"\\\n")");
}

}  // namespace
}  // namespace lamina::codegen
