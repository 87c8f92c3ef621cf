#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "frontend/expander.h"
#include "frontend/limits.h"
#include "frontend/lower.h"
#include "frontend/modules.h"
#include "frontend/scope.h"
#include "frontend/suggest.h"
#include "frontend/syntax.h"
#include "ir/diagnostic.h"
#include "ir/status_macros.h"

namespace lamina::frontend {
namespace {

using Kind = Syntax::Kind;

bool Declares(std::string_view keyword) {
  return keyword == "param" || keyword == "field" || keyword == "points" ||
         keyword == "region" || keyword == "reduce" || keyword == "series";
}

bool IsOptions(const SyntaxStatement& statement) {
  return statement.keyword.empty() && statement.value == nullptr &&
         statement.head->kind == Kind::kCall &&
         statement.head->child(0).IsName("options");
}

}  // namespace

absl::Status Expander::Statements(
    const std::vector<SyntaxStatement>& statements) {
  for (const SyntaxStatement& statement : statements) {
    if (frame().result != nullptr) break;
    LAMINA_RETURN_IF_ERROR(Enter(Here(statement.where)));
    LAMINA_RETURN_IF_ERROR(Statement(statement));
    --depth_;
  }
  return absl::OkStatus();
}

absl::Status Expander::Statement(const SyntaxStatement& statement) {
  const std::string_view keyword = statement.keyword;
  if (keyword == "let") return Let(statement);
  if (keyword == "import")
    return modules_.Import(statement, 0, modules_.program());
  if (keyword == "def") {
    LAMINA_RETURN_IF_ERROR(
        scope_.Declare(*statement.names[0], {Meaning::Kind::kFunction}));
    return modules_.Define(statement, 0, modules_.program());
  }
  if (keyword == "if") {
    LAMINA_ASSIGN_OR_RETURN(const bool holds, Condition(*statement.head));
    return Statements(holds ? statement.body : statement.otherwise);
  }
  if (keyword == "for") {
    return ForEach(statement.head->text, *statement.value,
                   [&] { return Statements(statement.body); });
  }
  if (keyword == "return") {
    const Syntax& written = *statement.head;
    LAMINA_ASSIGN_OR_RETURN(const Syntax* value,
                            written.kind == Kind::kCall
                                ? Call(written, frame().result_names)
                                : Expand(written));
    frame().result = Share(value);
    return absl::OkStatus();
  }
  if (keyword.empty() && statement.value == nullptr &&
      statement.head->kind == Kind::kCall && !IsOptions(statement))
    return CallStatement(statement);
  if (in_nest_) {
    return ir::UserError(Here(statement.where),
                         "a function that a nest calls cannot have this "
                         "statement",
                         "give it only let, if, for and return");
  }
  if (keyword == "repeat") {
    LAMINA_ASSIGN_OR_RETURN(const Syntax* passes, Expand(*statement.head));
    return LowerRepeat(*passes, scope_,
                       [&] { return Statements(statement.body); });
  }
  if (keyword == "nest") return Nest(statement);
  return Declares(keyword) ? Declaration(statement) : Plain(statement);
}

absl::Status Expander::CallStatement(const SyntaxStatement& written) {
  const Syntax& call = *written.head;
  if (const Function* function = FunctionNamed(call.child(0)))
    return Invoke(*function, call, {}).status();
  SyntaxStatement statement = {.where = Here(written.where)};
  LAMINA_ASSIGN_OR_RETURN(statement.head, WithChildren(call));
  return Lower(statement);
}

absl::Status Expander::Plain(const SyntaxStatement& written) {
  // These hold words of their own, which the tuner rewrites where they stand.
  if (written.keyword == "plan" || IsOptions(written) ||
      NamesATarget(written)) {
    if (frames_.size() == 1) return LowerStatement(written, scope_);
    return ir::UserError(Here(written.where), "this cannot stand in a def",
                         "move it to the top level of the program");
  }
  LAMINA_ASSIGN_OR_RETURN(SyntaxStatement statement, Parts(written));
  if (written.keyword == "array") {
    LAMINA_ASSIGN_OR_RETURN(statement.head, Options(written));
  } else {
    LAMINA_ASSIGN_OR_RETURN(statement.head, Expand(*written.head));
  }
  return statement.keyword.empty() && statement.value != nullptr
             ? Equations(std::move(statement))
             : Lower(statement);
}

// An equation for a tuple of fields is one for each of them, in turn.
absl::Status Expander::Equations(SyntaxStatement statement) {
  const Syntax& targets = *statement.head;
  if (targets.kind != Kind::kSequence) return Lower(statement);
  const Syntax& values = *Share(statement.value);
  const bool paired = values.kind == Kind::kSequence;
  if (paired && values.children.size() != targets.children.size()) {
    return ir::UserError(
        statement.operation_where,
        absl::StrCat("there are ", targets.children.size(), " fields and ",
                     values.children.size(), " values"),
        "give a value for each field, or one for all");
  }
  for (int i = 0; i < targets.children.size(); ++i) {
    statement.head = targets.children[i];
    statement.value = paired ? values.children[i] : &values;
    LAMINA_RETURN_IF_ERROR(Lower(statement));
  }
  return absl::OkStatus();
}

// Everything but the head and the body.
absl::StatusOr<SyntaxStatement> Expander::Parts(
    const SyntaxStatement& written) {
  SyntaxStatement statement = {.keyword = written.keyword,
                               .names = written.names,
                               .operation = written.operation,
                               .operation_where = Here(written.operation_where),
                               .where = Here(written.where)};
  for (const auto part : {&SyntaxStatement::value, &SyntaxStatement::region,
                          &SyntaxStatement::period}) {
    if (written.*part == nullptr) continue;
    LAMINA_ASSIGN_OR_RETURN(statement.*part, Expand(*(written.*part)));
  }
  return statement;
}

absl::Status Expander::Lower(const SyntaxStatement& statement) {
  if (++statements_ <= kMaxStatements) return LowerStatement(statement, scope_);
  return ir::UserError(statement.where,
                       absl::StrCat("the program expands to more than ",
                                    kMaxStatements, " statements"),
                       "make fewer calls, or loop with repeat");
}

absl::Status Expander::Let(const SyntaxStatement& written) {
  std::vector<std::string_view> results;
  results.reserve(written.names.size());
  for (const Syntax* name : written.names) {
    // A field takes the name by which the program itself will know it.
    results.push_back(at_top()                    ? name->text
                      : frame().names.size() == 1 ? ResultName(name->text)
                                                  : "");
  }
  const Syntax& source = *written.value;
  LAMINA_ASSIGN_OR_RETURN(const Syntax* value,
                          source.kind == Kind::kCall
                              ? Call(source, std::move(results))
                              : Expand(source));
  if (written.names.size() == 1)
    return BindLet(*written.names[0], value, value == &source);
  if (value->kind != Kind::kSequence ||
      value->children.size() != written.names.size()) {
    return ir::UserError(
        Here(source.where),
        absl::StrCat("this is not a tuple of ", written.names.size(), " items"),
        "give each name a value, as in let a, b = (1, 2)");
  }
  for (int i = 0; i < written.names.size(); ++i) {
    LAMINA_RETURN_IF_ERROR(
        BindLet(*written.names[i], value->children[i], false));
  }
  return absl::OkStatus();
}

absl::Status Expander::BindLet(const Syntax& name, const Syntax* value,
                               bool is_plain) {
  if (at_top()) {
    // A call has given the field that it returns this very name.
    if (named_by_let_.erase(name.text) > 0 && value->IsName(name.text))
      return absl::OkStatus();
    const bool has_term =
        value->kind != Kind::kSequence && value->kind != Kind::kDict &&
        value->kind != Kind::kString && !value->IsName("True") &&
        !value->IsName("False") && (is_plain || AxisOf(*value) < 0);
    if (has_term) {
      return LowerLet({.keyword = "let", .names = {&name}, .value = value},
                      scope_);
    }
    LAMINA_RETURN_IF_ERROR(scope_.Declare(name, {Meaning::Kind::kTuple}));
  }
  LAMINA_ASSIGN_OR_RETURN(value, Settle(value));
  return Bind(name, value, frame().names.back());
}

absl::Status Expander::Bind(const Syntax& name, const Syntax* value,
                            Names& names) {
  if (names.emplace(name.text, value).second) return absl::OkStatus();
  return ir::UserError(Here(name.where),
                       Quote(name.text) + " is already declared here",
                       "choose another name");
}

absl::Status Expander::ForEach(std::string_view name, const Syntax& tuple,
                               absl::FunctionRef<absl::Status()> body) {
  LAMINA_ASSIGN_OR_RETURN(const Syntax* items, Expand(tuple));
  if (items->kind != Kind::kSequence) {
    return ir::UserError(Here(tuple.where), "a for needs a tuple",
                         "write it as in for a in axes, for k in range(3) or "
                         "for f in (10, 20)");
  }
  for (const Syntax* item : items->children) {
    frame().names.push_back({{name, Share(item)}});
    LAMINA_RETURN_IF_ERROR(Enter(Here(tuple.where)));
    LAMINA_RETURN_IF_ERROR(body());
    --depth_;
    frame().names.pop_back();
  }
  return absl::OkStatus();
}

absl::Status Expander::Nest(const SyntaxStatement& written) {
  SyntaxStatement nest = written;
  LAMINA_ASSIGN_OR_RETURN(nest.head, Options(written));
  // Its indices and lets hide functions and built-in words, and stay as
  // written.
  frame().names.emplace_back();
  in_nest_ = true;
  const auto keep = [this](std::string_view name) {
    frame().names.back()[name] = nullptr;
  };
  for (const Syntax* loop : nest.head->children) {
    if (loop->kind == Kind::kKeyword) keep(loop->text);
  }
  for (SyntaxStatement& line : nest.body) {
    if (line.names.size() > 1) {
      return ir::UserError(line.where, "a let in a nest names one value",
                           "write a let for each name");
    }
    if (line.value != nullptr) {
      LAMINA_ASSIGN_OR_RETURN(line.value, Expand(*line.value));
    }
    if (line.names.empty()) {
      LAMINA_ASSIGN_OR_RETURN(line.head, Expand(*line.head));
    } else {
      keep(line.names[0]->text);
    }
  }
  in_nest_ = false;
  frame().names.pop_back();
  return Lower(nest);
}

}  // namespace lamina::frontend
