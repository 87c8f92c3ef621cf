// The names that a body's declarations have in the whole program.
#include <algorithm>
#include <array>
#include <ranges>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "frontend/arguments.h"
#include "frontend/counts.h"
#include "frontend/expander.h"
#include "frontend/limits.h"
#include "frontend/resolve.h"
#include "frontend/scope.h"
#include "frontend/syntax.h"
#include "frontend/term.h"
#include "frontend/values.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/location.h"
#include "ir/program.h"
#include "ir/status_macros.h"

namespace lamina::frontend {
namespace {

using Kind = Syntax::Kind;

bool IsSame(const ir::Region& a, const ir::Region& b) {
  return std::ranges::equal(a.bounds, b.bounds, [](auto one, auto other) {
    return one.begin == other.begin && one.end == other.end;
  });
}

bool IsSame(const ir::Field& a, const ir::Field& b) {
  const auto key = [](const ir::Field& f) {
    return std::tie(f.axes, f.initial, f.staggered, f.space_order, f.outside,
                    f.storage, f.harmonic);
  };
  return key(a) == key(b);
}

// Whether the options of a field say where it lies.
bool GivesLattice(const Syntax& options) {
  for (int i = 1; i < options.children.size(); ++i) {
    const Syntax& option = options.child(i);
    if (option.kind == Kind::kKeyword
            ? option.text == "staggered" || option.text == "axes"
            : i > 1)
      return true;
  }
  return false;
}

}  // namespace

absl::Status Expander::Declaration(const SyntaxStatement& written) {
  const std::string_view keyword = written.keyword;
  SyntaxStatement whole = written;
  const Syntax* reduced = keyword == "reduce" ? written.value : nullptr;
  // The sum of a reduction is over the grid, whatever `sum` means elsewhere.
  if (reduced != nullptr && reduced->kind == Kind::kCall) whole.value = nullptr;
  LAMINA_ASSIGN_OR_RETURN(SyntaxStatement statement, Parts(whole));
  if (whole.value != written.value) {
    const Syntax& function = reduced->child(0);
    LAMINA_ASSIGN_OR_RETURN(
        statement.value,
        WithChildren(*reduced, {Copy(function, function.children)}));
  }
  LAMINA_ASSIGN_OR_RETURN(statement.head, Options(written));
  if (keyword == "param" && statement.value->kind == Kind::kSequence)
    return ListParameter(std::move(statement));
  const Nodes& names = written.names;
  if (frames_.size() == 1 && std::ranges::all_of(names, [](const Syntax* name) {
        return name->kind == Kind::kName;
      }))
    return Lower(statement);

  LAMINA_ASSIGN_OR_RETURN(const Syntax* chosen, ChosenName(statement));
  if (statement.value != nullptr && names.size() > 1)
    statement.value = Share(statement.value);
  for (const Syntax* local : names) {
    // A reduction can be computed again under its name.
    const Syntax* name = reduced != nullptr ? Bound(local->text) : nullptr;
    const bool again = name != nullptr && name->kind == Kind::kName;
    if (chosen != nullptr) {
      name = chosen;
    } else if (!again) {
      LAMINA_ASSIGN_OR_RETURN(name, DeclaredName(*local, keyword == "field"));
    }
    statement.names = {name};
    LAMINA_RETURN_IF_ERROR(Lower(statement));
    if (again) continue;
    LAMINA_RETURN_IF_ERROR(BindDeclared(
        *local, chosen != nullptr ? name : ShareDeclaration(keyword, name)));
  }
  return absl::OkStatus();
}

// `param f = (5, 10)` declares f_0 and f_1, and makes `f` their tuple.
absl::Status Expander::ListParameter(SyntaxStatement statement) {
  const Syntax& written = *statement.names[0];
  const Nodes defaults = statement.value->children;
  const Syntax* name = &written;
  if (frames_.size() > 1) {
    LAMINA_ASSIGN_OR_RETURN(name, DeclaredName(written, /*is_field=*/false));
  }
  const std::string stem(name->text);
  const Lengths& given = scope_.counts().lengths;
  const int length =
      given.contains(stem) ? given.at(stem) : static_cast<int>(defaults.size());
  if (defaults.empty() || length < 1 || length > kMaxListLength) {
    return ir::UserError(
        name->where,
        absl::StrCat("the list has ", defaults.empty() ? 0 : length, " values"),
        absl::StrCat("give it from 1 to ", kMaxListLength));
  }
  LAMINA_RETURN_IF_ERROR(scope_.Declare(*name, {Meaning::Kind::kTuple}));
  scope_.lists()[stem] = length;
  Nodes items;
  for (int i = 0; i < length; ++i) {
    items.push_back(
        NewName(scope_.Keep(absl::StrCat(stem, "_", i)), name->where));
    statement.names = {items.back()};
    statement.value = i < defaults.size() ? defaults[i] : defaults.back();
    LAMINA_RETURN_IF_ERROR(Lower(statement));
  }
  return Bind(
      written, NewTuple(std::move(items), name->where),
      frames_.size() == 1 ? frame().names.front() : frame().names.back());
}

// The names stay as written, whatever else they mean here.
Expander::Result Expander::AttributeNames(const Syntax& option) {
  const Syntax& list = option.child(0);
  Nodes items = list.children;
  for (int i = 0; i < items.size(); ++i) {
    LAMINA_ASSIGN_OR_RETURN(items[i], list.kind == Kind::kDict && i % 2 == 1
                                          ? Expand(*items[i])
                                          : Copy(*items[i], {}));
  }
  return Copy(option, {Copy(list, std::move(items))});
}

Expander::Result Expander::Options(const SyntaxStatement& written) {
  const Syntax& head = *written.head;
  Nodes expanded = {head.children[0]};
  for (const Syntax* option : head.children | std::views::drop(1)) {
    const bool names = written.keyword == "points" &&
                       option->kind == Kind::kKeyword &&
                       option->text == "attributes";
    LAMINA_ASSIGN_OR_RETURN(expanded.emplace_back(),
                            names ? AttributeNames(*option) : Expand(*option));
  }
  Syntax options = *Copy(head, std::move(expanded));
  for (const Syntax*& option : options.children) {
    const Syntax* axis =
        written.keyword == "region" && option->kind == Kind::kKeyword
            ? Bound(option->text)
            : nullptr;
    if (axis == nullptr || AxisOf(*axis) < 0) continue;
    Syntax renamed = *option;
    renamed.text = axis->text;
    option = New(std::move(renamed));
  }
  const Syntax* first = frame().first_argument;
  if (written.keyword == "field" && first != nullptr &&
      !GivesLattice(options)) {
    // The argument may as well be a word or a tuple, which lies nowhere.
    if (const auto term = Resolve(*first, scope_); term.ok()) {
      options.children.push_back(
          New({.kind = Kind::kKeyword,
               .text = "staggered",
               .children = {AxisTuple(LatticeOf(**term), options.where)},
               .where = options.where}));
    }
  }
  return New(std::move(options));
}

Expander::Result Expander::ChosenName(SyntaxStatement& statement) {
  Syntax options = *statement.head;
  const auto option =
      std::ranges::find_if(options.children, [](const Syntax* one) {
        return one->kind == Kind::kKeyword && one->text == "name";
      });
  if (statement.keyword != "field" || frames_.size() == 1 ||
      option == options.children.end())
    return nullptr;
  const Syntax& value = (*option)->child(0);
  options.children.erase(option);
  statement.head = New(std::move(options));
  if (value.IsName("None")) return nullptr;
  const auto is_letter = [](char c) {
    return absl::ascii_isalnum(c) || c == '_';
  };
  if (value.kind == Kind::kString && !value.text.empty() &&
      !absl::ascii_isdigit(value.text[0]) &&
      std::ranges::all_of(value.text, is_letter))
    return NewName(value.text, value.where);
  return ir::UserError(value.where, "this cannot be a field's name",
                       R"(write it in quotes, as in name="memory_x")");
}

// What the caller calls `local`, if the body's last statement returns it.
std::string_view Expander::ResultName(std::string_view local) const {
  const std::vector<std::string_view>& results = frame().result_names;
  if (results.empty()) return "";
  const SyntaxStatement& last = frame().function->def->body.back();
  const Nodes returned = Items(*last.head);
  if (last.keyword != "return" || returned.size() != results.size()) return "";
  for (int i = 0; i < results.size(); ++i) {
    if (returned[i]->IsName(local)) return results[i];
  }
  return "";
}

absl::StatusOr<int> Expander::MemberNumber(const Syntax& subscript, int rank) {
  if (rank > 1 || subscript.kind == Kind::kName)
    return Axis(subscript, scope_.axes());
  return Whole(subscript, 0, "a field's number", 0, kMaxListLength - 1, scope_);
}

Expander::Result Expander::DeclaredName(const Syntax& name, bool is_field) {
  std::string axes;
  if (name.kind == Kind::kSubscript) {
    if (name.children.size() < 2 || name.children.size() > 3) {
      return ir::UserError(Here(name.where),
                           "a field's name takes one or two axes",
                           "write it as in field v[a] or field s[a, b]");
    }
    for (int i = 1; i < name.children.size(); ++i) {
      LAMINA_ASSIGN_OR_RETURN(const Syntax* subscript, Expand(name.child(i)));
      LAMINA_ASSIGN_OR_RETURN(
          const int number,
          MemberNumber(*subscript, static_cast<int>(name.children.size()) - 1));
      axes += AxisOf(*subscript) >= 0 ? std::string(ir::kAxisNames[number])
                                      : absl::StrCat("_", number);
    }
  }
  const ir::Location where = Here(name.where);
  if (frames_.size() == 1)
    return NewName(scope_.Keep(absl::StrCat(name.text, axes)), where);
  const bool outermost = frame().names.size() == 1 || !axes.empty();
  const std::string_view result =
      is_field && outermost ? ResultName(name.text) : "";
  if (result.empty()) {
    return NewName(
        scope_.FreshName(absl::StrCat(frame().function->signature.function, "_",
                                      name.text, axes)),
        where);
  }
  if (!axes.empty())
    return NewName(scope_.FreshName(absl::StrCat(result, axes)), where);
  named_by_let_.insert(result);
  return NewName(result, where);
}

absl::Status Expander::BindDeclared(const Syntax& written, const Syntax* name) {
  if (written.kind == Kind::kName) {
    return frames_.size() == 1 ? absl::OkStatus()
                               : Bind(written, name, frame().names.back());
  }
  // The members make up a tuple, or a tuple of tuples, over the axes.
  const int rank = static_cast<int>(written.children.size()) - 1;
  std::array<int, 2> at = {};
  int size = scope_.axes();
  for (int i = 0; i < rank; ++i) {
    LAMINA_ASSIGN_OR_RETURN(const Syntax* axis, Expand(written.child(i + 1)));
    LAMINA_ASSIGN_OR_RETURN(at[i], MemberNumber(*axis, rank));
    if (AxisOf(*axis) < 0) size = at[i] + 1;
  }
  Names& names = frame().names.front();
  const auto [entry, added] =
      frame().families.emplace(written.text, Family{rank});
  Family& family = entry->second;
  if (added) {
    if (frames_.size() == 1) {
      LAMINA_RETURN_IF_ERROR(
          scope_.Declare(written.child(0), {Meaning::Kind::kTuple}));
    }
    LAMINA_RETURN_IF_ERROR(Bind(written, name, names));
  }
  if (family.rank != rank || !family.members.emplace(at, name).second) {
    return ir::UserError(name->where,
                         "this is declared already, or with another number of "
                         "axes",
                         "declare each of its members once");
  }
  const auto member = [&](int a, int b) {
    if (family.members.contains({a, b})) return family.members[{a, b}];
    if (rank == 2 && family.members.contains({b, a}))
      return family.members[{b, a}];
    return NewName("None", name->where);
  };
  family.size = std::max(family.size, size);
  Nodes rows;
  for (int a = 0; a < family.size; ++a) {
    Nodes row;
    for (int b = 0; b < scope_.axes(); ++b) row.push_back(member(a, b));
    rows.push_back(rank == 1 ? row[0] : NewTuple(row, name->where));
  }
  names[written.text] = NewTuple(std::move(rows), name->where);
  return absl::OkStatus();
}

// Equal regions let the equations of several calls share a sweep, and equal
// profiles are loaded once.
const Syntax* Expander::ShareDeclaration(std::string_view keyword,
                                         const Syntax* name) {
  if (frames_.size() == 1 || named_by_let_.contains(name->text)) return name;
  const auto share = [&](auto& declarations) {
    for (const auto& earlier : declarations) {
      if (!shareable_.contains(earlier.name) ||
          !IsSame(earlier, declarations.back()))
        continue;
      declarations.pop_back();
      scope_.Forget(name->text);
      return NewName(scope_.Keep(earlier.name), name->where);
    }
    shareable_.insert(name->text);
    return name;
  };
  ir::Program& program = scope_.program();
  if (keyword == "region") return share(program.regions);
  const bool computed_profile = keyword == "field" &&
                                !program.fields.back().axes.empty() &&
                                !program.fields.back().initial.IsConstant();
  return computed_profile ? share(program.fields) : name;
}

}  // namespace lamina::frontend
