#include "frontend/scope.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "frontend/counts.h"
#include "frontend/limits.h"
#include "frontend/suggest.h"
#include "frontend/syntax.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/traverse.h"

namespace lamina::frontend {
namespace {

constexpr std::array<std::string_view, 9> kScalars = {
    "x", "y", "z", "t", "dt", "h_x", "h_y", "h_z", "pi"};
constexpr std::array<std::string_view, 6> kReserved = {"None", "True", "False",
                                                       "and",  "or",   "not"};

template <typename Range>
bool Contains(const Range& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

bool IsBuiltIn(std::string_view name) {
  return Contains(kScalars, name) || Contains(kReserved, name) ||
         Contains(FunctionNames(), name);
}

absl::Status BuiltIn(const Syntax& name) {
  return ir::UserError(
      name.where, Quote(name.text) + " is a built-in name",
      name.text == "dt" ? "set it with time(dt=...)" : "choose another name");
}

absl::Status Taken(const Syntax& name, std::string_view as) {
  return ir::UserError(
      name.where,
      absl::StrCat(Quote(name.text), " is already declared as ", as),
      "choose another name");
}

}  // namespace

std::string_view Describe(Meaning::Kind kind) {
  constexpr std::array<std::string_view, 12> kDescriptions = {
      "a parameter", "a field",  "a set of points", "a region",
      "an array",    "a nest",   "a let",           "a loop index",
      "a reduction", "a series", "a function",      "a tuple"};
  return kDescriptions[static_cast<int>(kind)];
}

const Words& FunctionNames() {
  static const Words& names = *new Words{
      "sin", "cos", "tan",   "exp",    "log",   "sqrt",   "tanh",   "abs",
      "min", "max", "where", "ricker", "solve", "interp", "stencil"};
  return names;
}

absl::Status CheckNotBuiltIn(const Syntax& name) {
  return IsBuiltIn(name.text) ? BuiltIn(name) : absl::OkStatus();
}

Scope::Scope(const std::vector<SyntaxStatement>& statements, Counts counts)
    : counts_(std::move(counts)) {
  NoteOwnNames(statements);
  for (const SyntaxStatement& statement : statements) {
    if (statement.keyword.empty()) {
      has_grid_ |= statement.head->kind == Syntax::Kind::kCall &&
                   statement.head->child(0).IsName("grid");
    }
    if (statement.keyword == "plan") continue;
    for (const Syntax* name : statement.names) {
      keywords_.emplace(name->text, statement.keyword);
    }
  }
}

void Scope::NoteOwnNames(const std::vector<SyntaxStatement>& statements) {
  for (const SyntaxStatement& statement : statements) {
    if (statement.keyword == "plan") continue;
    for (const Syntax* name : statement.names) own_.insert(name->text);
    if (statement.keyword == "def" || statement.keyword == "nest") continue;
    NoteOwnNames(statement.body);
    NoteOwnNames(statement.otherwise);
  }
}

std::string_view Scope::FreshName(const std::string& stem) {
  for (int& suffix = suffixes_.try_emplace(stem, 1).first->second;; ++suffix) {
    std::string name = suffix == 1 ? stem : absl::StrCat(stem, "_", suffix);
    if (!IsOwn(name) && !globals_.contains(name) && !IsBuiltIn(name) &&
        name != "pad_x" && name != "pad_y" && name != "pad_z")
      return Keep(std::move(name));
  }
}

std::string_view Scope::Keep(std::string text) {
  return *kept_.insert(std::move(text)).first;
}

bool Scope::IsEstimated(ir::Expr e) const {
  return !estimated_.empty() &&
         std::ranges::any_of(
             ir::Collect({e}, ir::Op::kSymbol),
             [this](ir::Expr symbol) { return estimated_.contains(symbol); });
}

void Scope::Forget(std::string_view name) {
  globals_.erase(name);
  --declarations_;
}

absl::Status Scope::Declare(const Syntax& name, Meaning meaning) {
  // Linear algebra calls its vectors x and y.
  const bool free_axis_name = !has_grid_ &&
                              meaning.kind == Meaning::Kind::kArray &&
                              Contains(ir::kAxisNames, name.text);
  if (IsBuiltIn(name.text) && !free_axis_name) return BuiltIn(name);
  if (const auto [entry, added] = globals_.emplace(name.text, meaning);
      !added) {
    return Taken(name, Describe(entry->second.kind));
  }
  if (meaning.kind != Meaning::Kind::kLet &&
      ++declarations_ > kMaxDeclarations) {
    return ir::UserError(name.where,
                         absl::StrCat("the program declares more than ",
                                      kMaxDeclarations, " names"),
                         "split it into several programs");
  }
  return absl::OkStatus();
}

absl::Status Scope::DeclareLocal(const Syntax& name, Meaning meaning) {
  const bool may_hide =
      meaning.kind == Meaning::Kind::kIndex &&
      (Contains(ir::kAxisNames, name.text) || name.text == "t");
  if (IsBuiltIn(name.text) && !may_hide) return BuiltIn(name);
  if (KeywordOf(name.text) == "param") return Taken(name, "a parameter");
  if (KeywordOf(name.text) == "array") return Taken(name, "an array");
  if (const auto [entry, added] = locals_.emplace(name.text, meaning); !added) {
    return Taken(name, Describe(entry->second.kind));
  }
  return absl::OkStatus();
}

void Scope::SetLocal(std::string_view name, Meaning meaning) {
  locals_[name] = meaning;
}

const Meaning* Scope::Find(std::string_view name) const {
  for (const auto* names : {&locals_, &globals_}) {
    if (const auto found = names->find(name); found != names->end()) {
      return &found->second;
    }
  }
  return nullptr;
}

absl::StatusOr<int> Scope::Expect(const Syntax& name,
                                  Meaning::Kind kind) const {
  const std::string remedy = absl::StrCat("name ", Describe(kind), " here");
  if (name.kind != Syntax::Kind::kName) {
    return ir::UserError(name.where, "expected a name", remedy);
  }
  const Meaning* meaning = Find(name.text);
  if (meaning == nullptr) return Unknown(name);
  if (meaning->kind == kind) return meaning->number;
  return ir::UserError(
      name.where,
      absl::StrCat(Quote(name.text), " is ", Describe(meaning->kind), ", not ",
                   Describe(kind)),
      remedy);
}

absl::Status Scope::Unknown(const Syntax& name) const {
  if (Contains(kReserved, name.text)) {
    return ir::UserError(name.where, Quote(name.text) + " is not a number",
                         "write a number here");
  }
  if (keywords_.contains(name.text)) {
    return ir::UserError(name.where,
                         Quote(name.text) + " is used before it is declared",
                         "declare it on an earlier line");
  }
  Words known;
  for (const auto* names : {&locals_, &globals_}) {
    for (const auto& entry : *names) known.push_back(entry.first);
  }
  known.insert(known.end(), kScalars.begin(), kScalars.end());
  return ir::UserError(
      name.where, "unknown name " + Quote(name.text),
      Suggest(name.text, known,
              "declare it first, with field, param, let, points, region or "
              "array"));
}

std::string_view Scope::KeywordOf(std::string_view name) const {
  const auto found = keywords_.find(name);
  return found == keywords_.end() ? "" : found->second;
}

}  // namespace lamina::frontend
