#include "ir/expr.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "ir/index.h"
#include "ir/stencil.h"

namespace lamina::ir {

struct Node {
  Op op = Op::kConstant;
  uint64_t value_bits = 0;  // Bits, so that a NaN equals itself.
  int level_or_axis = 0;
  std::string name = {};
  std::vector<Index> subscripts = {};
  std::vector<Expr> operands = {};
  Stencil stencil = {};
  Rounding rounding = Rounding::kFree;
  int depth = 0;
  uint64_t fingerprint = 0;

  bool operator==(const Node&) const = default;
};

namespace {

uint64_t Fingerprint(const Node& node) {
  uint64_t hash = static_cast<uint64_t>(node.op) |
                  static_cast<uint64_t>(node.rounding) << 8;
  const auto mix = [&hash](uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15 + 1;
    hash ^= hash >> 29;
  };
  const auto mix_text = [&mix](const std::string& text) {
    for (const char letter : text) mix(letter);
  };
  mix(node.value_bits);
  mix(node.level_or_axis);
  mix_text(node.name);
  for (const Index& subscript : node.subscripts) {
    mix(subscript.constant());
    for (const auto& [atom, coefficient] : subscript.terms()) {
      mix(coefficient);
      mix_text(atom->text);
    }
  }
  for (const Expr operand : node.operands) mix(operand.fingerprint());
  mix(node.stencil.axis);
  mix(node.stencil.first);
  for (const double weight : node.stencil.weights) {
    mix(std::bit_cast<uint64_t>(weight));
  }
  return hash;
}

Expr Intern(Node node) {
  struct Hash {
    size_t operator()(const Node& n) const { return n.fingerprint; }
  };
  static auto& mutex = *new std::mutex;
  static auto& nodes = *new std::unordered_set<Node, Hash>;
  node.depth = 0;
  for (const Expr operand : node.operands) {
    node.depth = std::max(node.depth, operand.depth() + 1);
  }
  node.fingerprint = Fingerprint(node);
  const std::scoped_lock lock(mutex);
  return Expr(&*nodes.insert(std::move(node)).first);
}

std::optional<double> FoldConstants(Op op, const std::vector<Expr>& operands) {
  if (!std::ranges::all_of(operands, &Expr::IsConstant)) return std::nullopt;
  const double a = operands.front().value();
  const double b = operands.back().value();
  switch (op) {
    case Op::kAdd:
      return a + b;
    case Op::kSubtract:
      return a - b;
    case Op::kMultiply:
      return a * b;
    case Op::kDivide:
      return a / b;
    case Op::kPower:
      return std::pow(a, b);
    case Op::kNegate:
      return -a;
    case Op::kSin:
      return std::sin(a);
    case Op::kCos:
      return std::cos(a);
    case Op::kTan:
      return std::tan(a);
    case Op::kExp:
      return std::exp(a);
    case Op::kLog:
      return std::log(a);
    case Op::kSqrt:
      return std::sqrt(a);
    case Op::kTanh:
      return std::tanh(a);
    case Op::kAbs:
      return std::abs(a);
    case Op::kMin:
      return std::min(a, b);
    case Op::kMax:
      return std::max(a, b);
    case Op::kLess:
      return a < b;
    case Op::kLessEqual:
      return a <= b;
    case Op::kEqual:
      return a == b;
    case Op::kNotEqual:
      return a != b;
    default:
      return std::nullopt;
  }
}

std::optional<Expr> FoldIdentity(Expr model, Op op,
                                 const std::vector<Expr>& operands) {
  const auto minus = [model](Expr e) {
    return MakeLike(model, Op::kNegate, {e});
  };
  const Expr a = operands.front();
  const Expr b = operands.back();
  switch (op) {
    case Op::kAdd:
      if (a.Is(0)) return b;
      if (b.Is(0)) return a;
      break;
    case Op::kSubtract:
      if (b.Is(0)) return a;
      if (a.Is(0)) return minus(b);
      break;
    case Op::kMultiply:
      if (a.Is(0) || b.Is(1)) return a;
      if (b.Is(0) || a.Is(1)) return b;
      if (a.Is(-1)) return minus(b);
      if (b.Is(-1)) return minus(a);
      break;
    case Op::kDivide:
      if (a.Is(0) || b.Is(1)) return a;
      break;
    case Op::kPower:
      if (b.Is(0)) return Constant(1);
      if (b.Is(1)) return a;
      break;
    case Op::kNegate:
      if (a.op() == Op::kNegate) return a.operand(0);
      break;
    case Op::kSelect:
      if (a.IsConstant()) return a.Is(0) ? b : operands[1];
      if (operands[1] == b) return b;
      break;
    default:
      break;
  }
  return std::nullopt;
}

}  // namespace

Expr::Expr() : Expr(Constant(0)) {}
Op Expr::op() const { return node_->op; }
double Expr::value() const { return std::bit_cast<double>(node_->value_bits); }
const std::string& Expr::name() const { return node_->name; }
int Expr::level() const { return node_->level_or_axis; }
int Expr::axis() const { return node_->level_or_axis; }
const std::vector<Index>& Expr::subscripts() const { return node_->subscripts; }
const Stencil& Expr::stencil() const { return node_->stencil; }
const std::vector<Expr>& Expr::operands() const { return node_->operands; }
Rounding Expr::rounding() const { return node_->rounding; }
int Expr::depth() const { return node_->depth; }
uint64_t Expr::fingerprint() const { return node_->fingerprint; }

Offset Expr::offset() const {
  Offset offset = {};
  for (const Index& subscript : subscripts()) {
    for (int i = 0; i < kMaxAxes; ++i) {
      if (subscript.Coefficient(kAxisNames[i]) == 1) {
        offset[i] = static_cast<int>(subscript.constant());
      }
    }
  }
  return offset;
}

Expr Constant(double value) {
  // One zero, so that it has one node.
  return Intern(
      {.value_bits = value == 0 ? 0 : std::bit_cast<uint64_t>(value)});
}

Expr Symbol(std::string_view name) {
  return Intern({.op = Op::kSymbol, .name = std::string(name)});
}

Expr Coordinate(int axis, bool half, int offset) {
  return Intern({.op = Op::kCoordinate,
                 .value_bits = std::bit_cast<uint64_t>(half ? 0.5 : 0.0),
                 .level_or_axis = axis,
                 .subscripts = {Index::Variable(kAxisNames[axis]) + offset}});
}

Expr PadDepth(int axis, bool half, int offset) {
  return Intern({.op = Op::kCoordinate,
                 .value_bits = std::bit_cast<uint64_t>(half ? 0.5 : 0.0),
                 .level_or_axis = axis,
                 .name = "pad_" + std::string(kAxisNames[axis]),
                 .subscripts = {Index::Variable(kAxisNames[axis]) + offset}});
}

Expr IndexValue(const Index& index) {
  return Intern({.op = Op::kIndexValue, .subscripts = {index}});
}

Expr Read(std::string_view name, int level, std::vector<Index> subscripts) {
  return Intern({.op = Op::kRead,
                 .level_or_axis = level,
                 .name = std::string(name),
                 .subscripts = std::move(subscripts)});
}

Expr GridRead(std::string_view name, int level, int axes, Offset offset) {
  std::vector<Index> subscripts;
  subscripts.reserve(axes);
  for (int axis = 0; axis < axes; ++axis) {
    subscripts.push_back(Index::Variable(kAxisNames[axis]) + offset[axis]);
  }
  return Read(name, level, std::move(subscripts));
}

Expr Apply(Stencil stencil, Expr operand) {
  if (operand.Is(0)) return operand;
  const int axis = stencil.axis;
  return Intern({.op = Op::kStencil,
                 .level_or_axis = axis,
                 .operands = {operand},
                 .stencil = std::move(stencil)});
}

Expr Slice(Expr low, Expr high, int first_lane, int apart) {
  return Intern(
      {.op = Op::kSlice,
       .value_bits = std::bit_cast<uint64_t>(static_cast<double>(first_lane)),
       .level_or_axis = apart,
       .operands = {low, high}});
}

Expr Make(Op op, std::vector<Expr> operands) {
  static const Expr zero;
  return MakeLike(zero, op, std::move(operands));
}

Expr MakeLike(Expr model, Op op, std::vector<Expr> operands) {
  if (const auto value = FoldConstants(op, operands)) return Constant(*value);
  if (const auto simpler = FoldIdentity(model, op, operands)) return *simpler;
  return Intern({.op = op,
                 .operands = std::move(operands),
                 .rounding = model.rounding()});
}

Expr WithOperands(Expr e, std::vector<Expr> operands) {
  if (operands == e.operands()) return e;
  if (e.op() == Op::kSlice) {
    return Slice(operands[0], operands[1], static_cast<int>(e.value()),
                 e.level());
  }
  if (e.op() == Op::kStencil)
    return WithRounding(Apply(e.stencil(), operands[0]), e.rounding());
  return MakeLike(e, e.op(), std::move(operands));
}

Expr WithRounding(Expr e, Rounding rounding) {
  if (e.rounding() == rounding || e.operands().empty()) return e;
  return Intern({.op = e.op(),
                 .level_or_axis = e.axis(),
                 .operands = e.operands(),
                 .stencil = e.stencil(),
                 .rounding = rounding});
}

Expr WithSubscripts(Expr e, std::vector<Index> subscripts) {
  return Intern({.op = e.op(),
                 .value_bits = std::bit_cast<uint64_t>(e.value()),
                 .level_or_axis = e.level(),
                 .name = e.name(),
                 .subscripts = std::move(subscripts)});
}

Expr Spacing(int axis) { return Symbol("h_" + std::string(kAxisNames[axis])); }
Expr Origin(int axis) {
  return Symbol("origin." + std::string(kAxisNames[axis]));
}
Expr TimeStep() { return Symbol("dt"); }
Expr Time() { return Symbol("t"); }

Expr Reduced(std::string_view name) {
  return Intern(
      {.op = Op::kSymbol, .level_or_axis = 1, .name = std::string(name)});
}
bool IsReduced(Expr e) { return e.op() == Op::kSymbol && e.level() == 1; }

Expr Tabulated(std::string_view name) {
  return Intern(
      {.op = Op::kSymbol, .level_or_axis = 2, .name = std::string(name)});
}
bool IsTabulated(Expr e) { return e.op() == Op::kSymbol && e.level() == 2; }

Expr PointPosition(int axis) { return Symbol(kAxisNames[axis]); }

std::string_view FunctionName(Op op) {
  switch (op) {
    case Op::kSin:
      return "sin";
    case Op::kCos:
      return "cos";
    case Op::kTan:
      return "tan";
    case Op::kExp:
      return "exp";
    case Op::kLog:
      return "log";
    case Op::kSqrt:
      return "sqrt";
    case Op::kTanh:
      return "tanh";
    case Op::kAbs:
      return "abs";
    case Op::kMin:
      return "min";
    case Op::kMax:
      return "max";
    default:
      return "";
  }
}

}  // namespace lamina::ir
