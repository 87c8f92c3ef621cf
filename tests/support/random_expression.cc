#include "tests/support/random_expression.h"

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tests/support/random.h"

namespace lamina::testing {
namespace {

using absl::StrCat;

constexpr int kMaxDepth = 5;

}  // namespace

std::vector<std::string> Declarations::Field::Levels() const {
  std::vector<std::string> levels = {name};
  if (time_order > 0) levels.push_back(name + ".forward");
  if (time_order > 1) levels.push_back(name + ".backward");
  return levels;
}

RandomExpression::RandomExpression(const Declarations& declared,
                                   std::set<std::string> forbidden,
                                   Random& random)
    : declared_(declared), forbidden_(std::move(forbidden)), random_(random) {}

std::string RandomExpression::Make(int reads, std::optional<Lattice> location) {
  if (reads < 2 || depth_ == kMaxDepth) return Leaf();
  if (!declared_.staggered) location = Lattice{};
  if (!declared_.lets.empty() && random_.Percent(30)) {
    const Declarations::Let let = random_.Pick(declared_.lets);
    const bool allowed = std::ranges::none_of(
        forbidden_,
        [&](const auto& level) { return let.levels.contains(level); });
    if (allowed && let.reads <= reads) {
      levels_read_.insert(let.levels.begin(), let.levels.end());
      return let.name;
    }
  }
  ++depth_;
  const int roll = random_.Between(0, 99);
  std::string text;
  if (roll < 45) {
    text = Stencil(reads);
  } else if (roll < 65) {
    text =
        Concat({"(", random_.Hundredths(40, 90), "*", Make(reads / 2, location),
                random_.Word({" + ", " - "}), random_.Hundredths(40, 90), "*",
                Make(reads / 2, location), ")"});
  } else if (roll < 80) {
    text = Concat({"(", Coefficient(), "*", Make(reads - 1, location), ")"});
  } else if (roll < 90) {
    text = Nonlinear(reads, location);
  } else if (location && reads > 6) {
    text = LatticeStencil(*location);
  } else {
    text = Leaf();
  }
  --depth_;
  return text;
}

std::string RandomExpression::Coefficient() {
  const Declarations::Field field = random_.Pick(declared_.fields);
  const Declarations::Field& material =
      field.material ? field : declared_.fields[0];
  const Declarations::Axis axis = random_.Pick(declared_.axes);
  switch (random_.Between(0, 9)) {
    case 0:
      return material.zero_outside ? StrCat("(2/(1 + ", material.name, "))")
                                   : StrCat("(1/", material.name, ")");
    case 1:
      return Concat(
          {random_.Word({"cos(", "sin(", "sqrt("}), material.name, ")"});
    case 2:
      return Concat({material.name, material.zero_outside ? "**2" : "**-2"});
    case 3:
      return Concat({"(1 + 0.3*", Pattern(), ")"});
    case 4:
      // A quarter of a cell from every sample, so that rounding cannot matter.
      return Concat(
          {"where(", axis.name, random_.Word({" < ", " <= ", " > ", " >= "}),
           StrCat(axis.origin +
                  (random_.Between(0, axis.size - 1) + 0.25) * axis.spacing),
           ", 0.6, ", random_.Percent(50) ? material.name : "1.2", ")"});
    case 5:
      return declared_.has_time ? random_.Word({"cos(t)", "(1 - dt)"})
                                : "(pi/4)";
    case 6:
      return random_.Percent(50) ? "gain" : StrCat("(gain*h_", axis.name, ")");
    default:
      return material.name;
  }
}

std::string RandomExpression::Pattern() {
  std::string phase = random_.Hundredths(0, 300);
  for (const Declarations::Axis& axis : declared_.axes) {
    if (random_.Percent(10)) continue;
    // Slower on a long axis, where float32 would blur a large phase.
    phase += Concat({random_.Word({" + ", " - "}),
                     random_.Hundredths(30, axis.size > 20 ? 60 : 170), "*",
                     axis.name});
  }
  return Concat({random_.Word({"sin(", "cos("}), phase, ")"});
}

RandomExpression::Level RandomExpression::PickLevel() {
  std::vector<Level> levels;
  for (const Declarations::Field& field : declared_.fields) {
    for (const std::string& level : field.Levels()) {
      if (forbidden_.contains(level)) continue;
      const bool favoured = !field.material && level == field.name;
      levels.insert(levels.end(), favoured ? 3 : 1, {level, &field});
    }
  }
  Level level = random_.Pick(levels);
  levels_read_.insert(level.text);
  return level;
}

std::string RandomExpression::Leaf() {
  if (random_.Percent(8)) return TimeDerivative();
  std::string level = PickLevel().text;
  if (!random_.Percent(15)) return level;
  std::vector<std::string> subscripts;
  subscripts.reserve(declared_.axes.size());
  for (const Declarations::Axis& axis : declared_.axes) {
    subscripts.push_back(axis.name +
                         random_.Word({"", "", "+1", "-1", "+2", "-3", "+5"}));
  }
  return StrCat(level, "[", absl::StrJoin(subscripts, ", "), "]");
}

std::string RandomExpression::TimeDerivative() {
  const Level level = PickLevel();
  const std::vector<std::string> levels = level.field->Levels();
  const auto is_forbidden = [&](const auto& l) {
    return forbidden_.contains(l);
  };
  if (levels.size() == 1 || std::ranges::any_of(levels, is_forbidden)) {
    return level.text;
  }
  levels_read_.insert(levels.begin(), levels.end());
  return Concat(
      {"(", level.field->name,
       level.field->time_order == 1
           ? ".dt*dt"
           : random_.Word({".dt*dt", ".dtl*dt", ".dtc*dt", ".dt2*dt**2"}),
       ")"});
}

std::string RandomExpression::Nonlinear(int reads,
                                        std::optional<Lattice> location) {
  const std::string e = Make(reads / 3, location);
  switch (random_.Between(0, 10)) {
    case 0:
      return Concat({random_.Word({"sin(", "cos(", "tanh(", "abs("}), e, ")"});
    case 1:
      return Concat({random_.Word({"min(", "max("}), e, ", ", Leaf(), ")"});
    case 2:
      return StrCat("exp(-", e, "**2)");
    case 3:
      return StrCat("log(2 + sin(", e, "))");
    case 4:
      return StrCat("sqrt(1 + ", e, "**2)");
    case 5:
      return StrCat("tan(0.7*cos(", e, "))");
    case 6:
      return StrCat("where(", e, " < 0, 0.25*", e, ", ", e, ")");
    case 7:
      return Concat({"(", e, "/(2 + cos(", Leaf(), ")))"});
    case 8:
      return Concat({"(", e, "*tanh(", Leaf(), "))"});
    case 9:
      return Concat(
          {"((1 + abs(", e, "))**", random_.Word({"0.7", "-1"}), ")"});
    default:
      return StrCat("(-", e, ")");
  }
}

std::string RandomExpression::Weights(int count) {
  std::vector<std::string> weights;
  weights.reserve(count);
  for (int i = 0; i < count; ++i) {
    weights.push_back(random_.Percent(15) ? "0" : random_.Hundredths(-60, 60));
  }
  return StrCat("weights=[", absl::StrJoin(weights, ", "), "]");
}

// Higher derivatives are scaled down, so that no operator amplifies much.
RandomExpression::Operator RandomExpression::PickOperator() {
  const std::string axis = random_.Pick(declared_.axes).name;
  const std::string other = random_.Pick(declared_.axes).name;
  const int order = random_.Number({2, 2, 2, 4, 4, 6, 8, 12, 16});
  const std::string accuracy = StrCat("order=", order);
  const std::string half = random_.Word({"shift=0.5", "shift=-0.5"});
  const int taps = declared_.highest_order + 1;
  const int axes = static_cast<int>(declared_.axes.size());
  switch (random_.Between(0, 17)) {
    case 0:
    case 1:
      return {"(0.4*", StrCat(".d", axis, "2)"), taps};
    case 2:
      return {"(0.15*", StrCat(".d", axis, random_.Between(3, 4), "(order=2))"),
              6};
    case 3:
      return {"(0.2*", ".laplace)", taps * axes};
    case 4:
      return {"", StrCat(".d", axis, "(", accuracy, ")"), order + 1};
    case 5:
      return {"", StrCat(".d", axis, "(", half, ")"), taps};
    case 6:
      return {"", StrCat(".d", axis, "(", accuracy, ", shift=0.25)"),
              order + 1};
    case 7:
      return {"", StrCat(".d", axis, "(order=4, ", half, ", ", Weights(4), ")"),
              4};
    case 8:
      if (axis == other) return {"", StrCat(".d", axis, "c"), taps};
      return {"", StrCat(".d", axis, "d", other), taps * taps};
    case 9:
      return {"interp(", StrCat(", ", axis, ", ", accuracy, ")"), order};
    case 10:
      return {"interp(",
              StrCat(", ", axis, ", ", accuracy, ", ",
                     random_.Percent(75) ? half : "shift=0.3", ")"),
              order + 1};
    case 11:
      if (axis == other) return {"interp(", StrCat(", ", axis, ")"), 2};
      return {"interp(", StrCat(", ", axis, ", ", other, ")"), 4};
    case 12: {
      const int count = random_.Between(1, 5);
      return {"stencil(",
              Concat({", ", axis, ", ", Weights(count),
                      ", first=", StrCat(random_.Between(-4, 2)), ")"}),
              count};
    }
    default:
      return {"", StrCat(".d", axis), taps};
  }
}

std::string RandomExpression::Stencil(int reads) {
  for (int attempt = 0; attempt < 4; ++attempt) {
    const Operator op = PickOperator();
    if (op.taps > reads) continue;
    return StrCat(op.before, Make(reads / op.taps, std::nullopt), op.after);
  }
  return Leaf();
}

// The spellings that depend on whether a field lies at the location.
std::string RandomExpression::LatticeStencil(const Lattice& location) {
  const Level level = PickLevel();
  const int axis =
      random_.Between(0, static_cast<int>(declared_.axes.size()) - 1);
  const bool centred = level.field->lattice[axis] == location[axis];
  const int order = random_.Number({2, 4, 6});
  const std::string derivative =
      StrCat(level.text, ".d", declared_.axes[axis].name);
  if (centred && random_.Percent(60)) {
    return Concat({"(0.6*", derivative, random_.Word({"l", "r"}), ")"});
  }
  return StrCat(derivative, "(order=", order, ", ",
                Weights(order + (centred ? 1 : 0)), ")");
}

}  // namespace lamina::testing
