#include "ir/analysis/multiples.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string>

#include "ir/index.h"

namespace lamina::ir {

void Multiples::Declare(const std::string& variable, const Index& start,
                        int64_t step) {
  variables_[variable] = std::gcd(Of(start), step);
}

int64_t Multiples::Of(const Index& index) const {
  int64_t multiple = std::gcd(index.constant(), int64_t{1024});
  for (const auto& [atom, coefficient] : index.terms()) {
    multiple = std::gcd(multiple, coefficient * OfAtom(*atom));
  }
  return multiple;
}

int64_t Multiples::OfAtom(const Atom& atom) const {
  switch (atom.kind) {
    case Atom::Kind::kVariable: {
      const auto found = variables_.find(atom.name);
      return found == variables_.end() ? 1 : found->second;
    }
    case Atom::Kind::kProduct:
      return Of(atom.operands[0]) * Of(atom.operands[1]);
    case Atom::Kind::kMin:
    case Atom::Kind::kMax:
    case Atom::Kind::kMod:
      return std::min(Of(atom.operands[0]), Of(atom.operands[1]));
    default:
      return 1;
  }
}

}  // namespace lamina::ir
