// The program under construction, and what its names mean.
#ifndef LAMINA_FRONTEND_SCOPE_H_
#define LAMINA_FRONTEND_SCOPE_H_

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "frontend/checks.h"
#include "frontend/counts.h"
#include "frontend/defaults.h"
#include "frontend/place.h"
#include "frontend/suggest.h"
#include "frontend/syntax.h"
#include "frontend/term.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/traverse.h"

namespace lamina::frontend {

struct Meaning {
  enum class Kind {
    kParameter,
    kField,
    kPoints,
    kRegion,
    kArray,
    kNest,
    kLet,
    kIndex,
    kReduction,
    kSeries,
    kFunction,
    kTuple  // Or anything else that only expansion knows.
  };
  Kind kind = Kind::kLet;
  int number = 0;              // Its place in the program's list.
  const Term* term = nullptr;  // For kLet, kIndex and kReduction.
};

// "a field", "an array", ...
std::string_view Describe(Meaning::Kind kind);

// The names of the language's functions.
const Words& FunctionNames();

// Refuses a name that no program may declare.
absl::Status CheckNotBuiltIn(const Syntax& name);

class Scope {
 public:
  explicit Scope(const std::vector<SyntaxStatement>& statements,
                 Counts counts = {});
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  ir::Program& program() { return program_; }
  std::vector<Default>& defaults() { return defaults_; }
  std::vector<absl::Status>& warnings() { return warnings_; }
  std::vector<Check>& checks() { return checks_; }
  const Counts& counts() const { return counts_; }
  std::vector<Period>& periods() { return periods_; }
  Lengths& lists() { return lists_; }
  // The terms of shared nodes.
  std::map<const Syntax*, const Term*>& resolved() { return resolved_; }
  Terms& terms() { return terms_; }
  Placer& placer() { return placer_; }
  int axes() const { return program_.grid.axes; }

  // Refuses a name that is built in or taken.
  absl::Status Declare(const Syntax& name, Meaning meaning);
  // Takes back the latest declaration.
  void Forget(std::string_view name);
  // For a name that lasts until ClearLocals(), and may hide a built-in scalar.
  absl::Status DeclareLocal(const Syntax& name, Meaning meaning);
  void SetLocal(std::string_view name, Meaning meaning);
  void ClearLocals() { locals_.clear(); }
  bool in_nest() const { return !locals_.empty(); }

  // Null if the name is not declared yet.
  const Meaning* Find(std::string_view name) const;
  // Null also for a node that can only mean the built-in name.
  const Meaning* Find(const Syntax& name) const {
    return name.built_in ? nullptr : Find(name.text);
  }
  // The place in the program's list of a name that must be of this kind.
  absl::StatusOr<int> Expect(const Syntax& name, Meaning::Kind kind) const;
  // The refusal of a name that Find() does not know.
  absl::Status Unknown(const Syntax& name) const;

  // The word that declares `name` anywhere in the program; empty if none does.
  std::string_view KeywordOf(std::string_view name) const;

  // Whether the program's own text declares `name`, inside braces or not.
  bool IsOwn(std::string_view name) const { return own_.contains(name); }
  // `stem`, or the first of stem_2, stem_3, ... that nothing else is called.
  std::string_view FreshName(const std::string& stem);
  // A copy that lasts as long as the scope.
  std::string_view Keep(std::string text);

  // What depends on the least or greatest value of a field is only estimated
  // until a run has its inputs.
  void MarkEstimated(ir::Expr symbol) { estimated_.insert(symbol); }
  bool IsEstimated(ir::Expr e) const;

 private:
  void NoteOwnNames(const std::vector<SyntaxStatement>& statements);

  Counts counts_;
  std::vector<Period> periods_;
  Lengths lists_;
  std::vector<Check> checks_;
  std::map<const Syntax*, const Term*> resolved_;
  std::set<std::string_view> own_;
  std::set<std::string> kept_;
  std::map<std::string, int> suffixes_;  // Where FreshName's searches start.
  ir::ExprSet estimated_;
  std::vector<Default> defaults_;
  std::vector<absl::Status> warnings_;
  ir::Program program_;
  Terms terms_;
  Placer placer_{program_};
  std::map<std::string_view, Meaning> globals_;
  std::map<std::string_view, Meaning> locals_;
  std::map<std::string_view, std::string_view> keywords_;
  bool has_grid_ = false;  // Anywhere in the program.
  int declarations_ = 0;
};

}  // namespace lamina::frontend

#endif  // LAMINA_FRONTEND_SCOPE_H_
