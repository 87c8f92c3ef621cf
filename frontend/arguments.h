// Matches a call's arguments to parameters, and reads those that are words.
#ifndef LAMINA_FRONTEND_ARGUMENTS_H_
#define LAMINA_FRONTEND_ARGUMENTS_H_

#include <array>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "frontend/suggest.h"
#include "frontend/syntax.h"
#include "ir/expr.h"
#include "ir/location.h"
#include "ir/scalar_type.h"

namespace lamina::frontend {

struct Signature {
  std::string_view function;
  Words parameters = {};
  int required = 0;  // How many of the first parameters.
  // Positional arguments are a list of any length; the parameters are keywords.
  bool variadic = false;
  // Other spellings, each with the parameter that it means.
  std::map<std::string_view, std::string_view> aliases = {};
};

class Arguments {
 public:
  // With Python's rules.
  static absl::StatusOr<Arguments> Match(const Syntax& call,
                                         const Signature& signature);

  // Null if the argument is left out or is `None`.
  const Syntax* operator[](std::string_view parameter) const;
  // The positional arguments of a variadic function.
  const std::vector<const Syntax*>& list() const { return list_; }

 private:
  std::map<std::string_view, const Syntax*> values_;
  std::vector<const Syntax*> list_;
};

// The items of a tuple or list; anything else is its own single item.
std::vector<const Syntax*> Items(const Syntax& node);

// The last word of `a.b.WORD`, `WORD` or `'WORD'`; empty for anything else.
std::string_view LastWord(const Syntax& node);

// The place of LastWord(node) among `choices`, in any letter case.
absl::StatusOr<int> Choice(const Syntax& node, std::string_view what,
                           std::span<const std::string_view> choices);

template <typename Enum>
absl::StatusOr<Enum> Enumerator(const Syntax& node, std::string_view what,
                                std::span<const std::string_view> names) {
  const absl::StatusOr<int> choice = Choice(node, what, names);
  if (!choice.ok()) return choice.status();
  return static_cast<Enum>(*choice);
}

absl::StatusOr<bool> Boolean(const Syntax& node, std::string_view what);

// float32 or float64.
absl::StatusOr<ir::ScalarType> FloatType(const Syntax& node);

// One of the first `axes` axes, by name.
absl::StatusOr<int> Axis(const Syntax& node, int axes);

// What is given for the two sides of each axis; null for an axis left out.
using SideValues = std::array<std::array<const Syntax*, 2>, ir::kMaxAxes>;
// From `{x: both, z: (before, after)}`, or one value for every side.
absl::StatusOr<SideValues> EachSide(const Syntax& node,
                                    std::string_view example, int axes);

// The refusal of a tuple that lacks one value for each axis.
absl::Status WrongCount(const Syntax& node, std::string_view what, int axes);

// The refusal of an axis that a grid of `axes` axes lacks.
absl::Status MissingAxis(ir::Location where, int axis, int axes);

}  // namespace lamina::frontend

#endif  // LAMINA_FRONTEND_ARGUMENTS_H_
