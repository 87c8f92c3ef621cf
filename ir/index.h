// Integer expressions: subscripts, loop bounds and sizes.
#ifndef LAMINA_IR_INDEX_H_
#define LAMINA_IR_INDEX_H_

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lamina::ir {

struct Atom;

// A constant plus a weighted sum of atoms, always in canonical form, so that
// `(x + 4) - (x - 4)` is the constant 8 and equal sums compare equal.
class Index {
 public:
  struct Term {
    const Atom* atom;
    int64_t coefficient;
    bool operator==(const Term&) const = default;
  };

  Index(int64_t constant = 0) : constant_(constant) {}  // NOLINT: like an int.
  explicit Index(const Atom* atom) : terms_{{atom, 1}} {}

  static Index Variable(std::string_view name);
  // Element `position` of a table of integers.
  static Index Lookup(std::string_view table, const Index& position);

  int64_t constant() const { return constant_; }
  // Ordered by the atoms' text.
  const std::vector<Term>& terms() const { return terms_; }

  bool IsConstant() const { return terms_.empty(); }
  // Whether every atom is a variable.
  bool IsAffine() const;
  // The weight of `variable` as a term of this sum; 0 if it is not one.
  int64_t Coefficient(std::string_view variable) const;
  // Whether `variable` occurs at any depth.
  bool Uses(std::string_view variable) const;

  bool operator==(const Index&) const = default;
  friend Index operator+(const Index& a, const Index& b);
  friend Index operator*(const Index& a, const Index& b);

 private:
  int64_t constant_ = 0;
  std::vector<Term> terms_;
};

// The part of an index that is not a sum. Atoms are interned and never freed.
struct Atom {
  enum class Kind { kVariable, kMin, kMax, kFloorDiv, kMod, kProduct, kLookup };
  Kind kind;
  std::string name;  // Of the variable or table.
  std::vector<Index> operands;
  std::string text;
};

Index operator-(const Index& a);
Index operator-(const Index& a, const Index& b);
Index Min(const Index& a, const Index& b);
Index Max(const Index& a, const Index& b);
// Divisors are positive. Quotients round down and remainders are not negative.
Index FloorDiv(const Index& a, const Index& b);
Index Mod(const Index& a, const Index& b);
Index CeilDiv(const Index& a, int64_t b);
Index RoundDown(const Index& a, int64_t multiple);
Index RoundUp(const Index& a, int64_t multiple);

using IndexMap = std::map<std::string, Index, std::less<>>;

// Replaces variables, all at once.
Index Substitute(const Index& index, const IndexMap& values);
// Replaces the atoms for which `replace` has a value, innermost first.
Index ReplaceAtoms(
    const Index& index,
    const std::function<std::optional<Index>(const Atom&)>& replace);
// Calls `visit` on every atom at any depth.
void ForEachAtom(const Index& index,
                 const std::function<void(const Atom&)>& visit);

std::string ToString(const Index& index);

// The half-open range [begin, end).
struct Range {
  Index begin;
  Index end;
  Index size() const { return end - begin; }
  bool operator==(const Range&) const = default;
};

}  // namespace lamina::ir

#endif  // LAMINA_IR_INDEX_H_
