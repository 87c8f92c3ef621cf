#include "ir/index.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

namespace lamina::ir {
namespace {

using Kind = Atom::Kind;

std::string Parenthesized(const Index& index) {
  const bool simple =
      index.IsConstant() ||
      (index.constant() == 0 && index.IsAffine() && index.terms().size() == 1 &&
       index.terms()[0].coefficient == 1);
  return simple ? ToString(index) : absl::StrCat("(", ToString(index), ")");
}

std::string Text(Kind kind, std::string_view name,
                 const std::vector<Index>& operands) {
  switch (kind) {
    case Kind::kVariable:
      return std::string(name);
    case Kind::kLookup:
      return absl::StrCat(name, "[", ToString(operands[0]), "]");
    case Kind::kMin:
    case Kind::kMax:
      return absl::StrCat(kind == Kind::kMin ? "min(" : "max(",
                          ToString(operands[0]), ", ", ToString(operands[1]),
                          ")");
    case Kind::kProduct:
      return absl::StrCat(Parenthesized(operands[0]), "*",
                          Parenthesized(operands[1]));
    case Kind::kFloorDiv:
    case Kind::kMod:
      break;
  }
  return absl::StrCat("(", Parenthesized(operands[0]),
                      kind == Kind::kMod ? " % " : " // ",
                      Parenthesized(operands[1]), ")");
}

Index MakeAtom(Kind kind, std::string_view name, std::vector<Index> operands) {
  static auto& mutex = *new std::mutex;
  static auto& atoms = *new std::unordered_map<std::string, Atom>;
  const std::string text = Text(kind, name, operands);
  const std::scoped_lock lock(mutex);
  auto [entry, added] = atoms.try_emplace(text);
  if (added)
    entry->second = {kind, std::string(name), std::move(operands), text};
  return Index(&entry->second);
}

Index Commutative(Kind kind, Index a, Index b) {
  if (ToString(b) < ToString(a)) std::swap(a, b);
  return MakeAtom(kind, "", {std::move(a), std::move(b)});
}

int64_t FloorQuotient(int64_t a, int64_t b) {
  return a / b - (a % b < 0 ? 1 : 0);
}

// Splits `a` into `divisor * whole + rest`, leaving as little as it can in
// `rest`.
std::pair<Index, Index> SplitMultiples(const Index& a, int64_t divisor) {
  Index whole = FloorQuotient(a.constant(), divisor);
  for (const auto& [atom, coefficient] : a.terms()) {
    if (coefficient % divisor == 0) {
      whole = whole + Index(atom) * (coefficient / divisor);
    }
  }
  return {whole, a - whole * divisor};
}

Index Rebuild(const Atom& atom, const std::vector<Index>& operands) {
  switch (atom.kind) {
    case Kind::kMin:
      return Min(operands[0], operands[1]);
    case Kind::kMax:
      return Max(operands[0], operands[1]);
    case Kind::kFloorDiv:
      return FloorDiv(operands[0], operands[1]);
    case Kind::kMod:
      return Mod(operands[0], operands[1]);
    case Kind::kProduct:
      return operands[0] * operands[1];
    case Kind::kLookup:
      return Index::Lookup(atom.name, operands[0]);
    case Kind::kVariable:
      break;
  }
  return Index(&atom);
}

}  // namespace

Index Index::Variable(std::string_view name) {
  return MakeAtom(Kind::kVariable, name, {});
}

Index Index::Lookup(std::string_view table, const Index& position) {
  return MakeAtom(Kind::kLookup, table, {position});
}

bool Index::IsAffine() const {
  return std::ranges::all_of(terms_, [](const Term& term) {
    return term.atom->kind == Kind::kVariable;
  });
}

int64_t Index::Coefficient(std::string_view variable) const {
  for (const auto& [atom, coefficient] : terms_) {
    if (atom->kind == Kind::kVariable && atom->name == variable) {
      return coefficient;
    }
  }
  return 0;
}

bool Index::Uses(std::string_view variable) const {
  bool used = false;
  ForEachAtom(*this, [&](const Atom& atom) {
    used |= atom.kind == Kind::kVariable && atom.name == variable;
  });
  return used;
}

Index operator+(const Index& a, const Index& b) {
  Index sum = a;
  sum.constant_ += b.constant_;
  for (const Index::Term& term : b.terms_) {
    const auto place = std::ranges::find_if(sum.terms_, [&](const auto& other) {
      return other.atom->text >= term.atom->text;
    });
    if (place == sum.terms_.end() || place->atom != term.atom) {
      sum.terms_.insert(place, term);
      continue;
    }
    place->coefficient += term.coefficient;
    if (place->coefficient == 0) sum.terms_.erase(place);
  }
  return sum;
}

Index operator*(const Index& a, const Index& b) {
  if (b.IsConstant()) {
    if (b.constant_ == 0) return 0;
    Index scaled = a;
    scaled.constant_ *= b.constant_;
    for (Index::Term& term : scaled.terms_) term.coefficient *= b.constant_;
    return scaled;
  }
  Index product = b * Index(a.constant_);
  for (const Index::Term& left : a.terms_) {
    product = product + Index(left.atom) * (left.coefficient * b.constant_);
    for (const Index::Term& right : b.terms_) {
      product = product + Commutative(Kind::kProduct, Index(left.atom),
                                      Index(right.atom)) *
                              (left.coefficient * right.coefficient);
    }
  }
  return product;
}

Index operator-(const Index& a) { return a * -1; }
Index operator-(const Index& a, const Index& b) { return a + b * -1; }

Index Min(const Index& a, const Index& b) {
  const Index gap = a - b;
  if (gap.IsConstant()) return gap.constant() <= 0 ? a : b;
  return Commutative(Kind::kMin, a, b);
}

Index Max(const Index& a, const Index& b) {
  const Index gap = a - b;
  if (gap.IsConstant()) return gap.constant() >= 0 ? a : b;
  return Commutative(Kind::kMax, a, b);
}

Index FloorDiv(const Index& a, const Index& b) {
  if (!b.IsConstant()) return MakeAtom(Kind::kFloorDiv, "", {a, b});
  const auto [whole, rest] = SplitMultiples(a, b.constant());
  if (rest.IsConstant()) return whole;
  return whole + MakeAtom(Kind::kFloorDiv, "", {rest, b});
}

Index Mod(const Index& a, const Index& b) {
  if (!b.IsConstant()) return MakeAtom(Kind::kMod, "", {a, b});
  Index rest = SplitMultiples(a, b.constant()).second;
  if (rest.IsConstant()) return rest;
  return MakeAtom(Kind::kMod, "", {rest, b});
}

Index CeilDiv(const Index& a, int64_t b) { return FloorDiv(a + (b - 1), b); }

Index RoundDown(const Index& a, int64_t multiple) {
  return FloorDiv(a, multiple) * multiple;
}

Index RoundUp(const Index& a, int64_t multiple) {
  return CeilDiv(a, multiple) * multiple;
}

Index ReplaceAtoms(
    const Index& index,
    const std::function<std::optional<Index>(const Atom&)>& replace) {
  Index result = index.constant();
  for (const auto& [atom, coefficient] : index.terms()) {
    std::vector<Index> operands;
    operands.reserve(atom->operands.size());
    for (const Index& operand : atom->operands) {
      operands.push_back(ReplaceAtoms(operand, replace));
    }
    Index value =
        operands == atom->operands ? Index(atom) : Rebuild(*atom, operands);
    const bool same_kind = value.terms().size() == 1 &&
                           value == Index(value.terms()[0].atom) &&
                           value.terms()[0].atom->kind == atom->kind;
    if (same_kind) value = replace(*value.terms()[0].atom).value_or(value);
    result = result + value * coefficient;
  }
  return result;
}

Index Substitute(const Index& index, const IndexMap& values) {
  return ReplaceAtoms(index, [&](const Atom& atom) -> std::optional<Index> {
    if (atom.kind != Kind::kVariable) return std::nullopt;
    const auto found = values.find(atom.name);
    if (found == values.end()) return std::nullopt;
    return found->second;
  });
}

void ForEachAtom(const Index& index,
                 const std::function<void(const Atom&)>& visit) {
  for (const Index::Term& term : index.terms()) {
    for (const Index& operand : term.atom->operands) {
      ForEachAtom(operand, visit);
    }
    visit(*term.atom);
  }
}

std::string ToString(const Index& index) {
  std::string text;
  for (const auto& [atom, coefficient] : index.terms()) {
    if (coefficient < 0 || !text.empty()) text += coefficient < 0 ? '-' : '+';
    if (std::abs(coefficient) != 1) {
      absl::StrAppend(&text, std::abs(coefficient), "*");
    }
    text += atom->text;
  }
  if (text.empty()) return absl::StrCat(index.constant());
  if (index.constant() > 0) text += '+';
  if (index.constant() != 0) absl::StrAppend(&text, index.constant());
  return text;
}

}  // namespace lamina::ir
