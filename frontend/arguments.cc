#include "frontend/arguments.h"

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "frontend/suggest.h"
#include "frontend/syntax.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/location.h"
#include "ir/scalar_type.h"
#include "ir/status_macros.h"

namespace lamina::frontend {

using Kind = Syntax::Kind;

absl::StatusOr<Arguments> Arguments::Match(const Syntax& call,
                                           const Signature& signature) {
  const auto& [function, parameters, required, variadic, aliases] = signature;
  const std::string usage =
      absl::StrCat(function, " takes ",
                   parameters.empty() ? "no arguments" : Enumerate(parameters));
  Arguments arguments;
  bool after_keyword = false;
  for (int i = 1; i < call.children.size(); ++i) {
    const Syntax& argument = call.child(i);
    if (argument.kind != Kind::kKeyword) {
      if (after_keyword) {
        return ir::UserError(argument.where,
                             "a positional argument follows a keyword argument",
                             "name it too, or put a tuple in round brackets");
      }
      if (variadic) {
        arguments.list_.push_back(&argument);
      } else if (i <= parameters.size()) {
        arguments.values_[parameters[i - 1]] = &argument;
      } else {
        return ir::UserError(argument.where,
                             absl::StrCat("too many arguments for ", function),
                             usage);
      }
      continue;
    }
    after_keyword = true;
    const auto alias = aliases.find(argument.text);
    const std::string_view name =
        alias == aliases.end() ? argument.text : alias->second;
    if (std::ranges::count(parameters, name) == 0) {
      return ir::UserError(
          argument.text_where,
          absl::StrCat(function, " has no argument ", Quote(name)),
          Suggest(name, parameters, usage));
    }
    if (!arguments.values_.emplace(name, &argument.child(0)).second) {
      return ir::UserError(argument.text_where, Quote(name) + " is given twice",
                           "remove one of them");
    }
  }
  for (int i = 0; i < required; ++i) {
    if (arguments[parameters[i]] == nullptr) {
      return ir::UserError(
          call.where,
          absl::StrCat(function, " needs the argument ", Quote(parameters[i])),
          usage);
    }
  }
  return arguments;
}

const Syntax* Arguments::operator[](std::string_view parameter) const {
  const auto found = values_.find(parameter);
  if (found == values_.end() || found->second->IsName("None")) return nullptr;
  return found->second;
}

std::vector<const Syntax*> Items(const Syntax& node) {
  return node.kind == Kind::kSequence ? node.children : std::vector{&node};
}

std::string_view LastWord(const Syntax& node) {
  const Syntax* root = &node;
  while (root->kind == Kind::kAttribute) root = root->children[0];
  return root->kind == Kind::kName || node.kind == Kind::kString ? node.text
                                                                 : "";
}

absl::StatusOr<int> Choice(const Syntax& node, std::string_view what,
                           std::span<const std::string_view> choices) {
  const std::string_view word = LastWord(node);
  for (int i = 0; i < choices.size(); ++i) {
    if (absl::EqualsIgnoreCase(word, choices[i])) return i;
  }
  return ir::UserError(
      node.where,
      word.empty() ? absl::StrCat("expected a word for ", what)
                   : absl::StrCat("unknown ", what, " ", Quote(word)),
      SuggestOrList(word, {choices.begin(), choices.end()}, "choices"));
}

absl::StatusOr<bool> Boolean(const Syntax& node, std::string_view what) {
  const std::string_view word = LastWord(node);
  if (absl::EqualsIgnoreCase(word, "True")) return true;
  if (absl::EqualsIgnoreCase(word, "False")) return false;
  return ir::UserError(node.where, absl::StrCat(what, " must be True or False"),
                       "write one of those two words");
}

absl::StatusOr<ir::ScalarType> FloatType(const Syntax& node) {
  LAMINA_ASSIGN_OR_RETURN(const int choice,
                          Choice(node, "dtype", Words{"float32", "float64"}));
  return choice == 0 ? ir::ScalarType::kFloat32 : ir::ScalarType::kFloat64;
}

absl::StatusOr<int> Axis(const Syntax& node, int axes) {
  LAMINA_ASSIGN_OR_RETURN(const int axis, Choice(node, "axis", ir::kAxisNames));
  if (axis >= axes) return MissingAxis(node.where, axis, axes);
  return axis;
}

absl::StatusOr<SideValues> EachSide(const Syntax& node,
                                    std::string_view example, int axes) {
  const std::string remedy = absl::StrCat("write it as in ", example);
  if (node.kind == Syntax::Kind::kSequence)
    return ir::UserError(node.where, "this does not name its axes", remedy);
  SideValues values = {};
  if (node.kind != Syntax::Kind::kDict) {
    values.fill({&node, &node});
    return values;
  }
  for (int i = 0; i < node.children.size(); i += 2) {
    LAMINA_ASSIGN_OR_RETURN(const int axis, Axis(node.child(i), axes));
    if (values[axis][0] != nullptr)
      return ir::UserError(node.child(i).where, "the axis is named twice",
                           remedy);
    const std::vector<const Syntax*> sides = Items(node.child(i + 1));
    if (sides.empty() || sides.size() > 2) {
      return ir::UserError(node.child(i + 1).where,
                           "an axis takes one value, or one for each side",
                           remedy);
    }
    values[axis] = {sides.front(), sides.back()};
  }
  return values;
}

absl::Status WrongCount(const Syntax& node, std::string_view what, int axes) {
  return ir::UserError(node.where,
                       absl::StrCat(what, " has ", Items(node).size(),
                                    " values, but the grid has ", axes,
                                    axes == 1 ? " axis" : " axes"),
                       "give one value for each axis");
}

absl::Status MissingAxis(ir::Location where, int axis, int axes) {
  if (axes == 0) {
    return ir::UserError(where, "there is no grid yet",
                         "declare grid(shape=(...)) before this line");
  }
  return ir::UserError(
      where, absl::StrCat("the grid has no ", ir::kAxisNames[axis], " axis"),
      axes == 1 ? "its one axis is x" : "its two axes are x and y");
}

}  // namespace lamina::frontend
