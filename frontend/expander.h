// Expansion: writes out calls, loops, choices and tuples, and hands each plain
// statement that results to LowerStatement.
//
//   def relaxed(e) {                      field relaxed_memory
//     field memory                        relaxed_memory += u.dx
//     memory += e                 --->    field relaxed_memory_2
//     return memory                       relaxed_memory_2 += u.dy
//   }                                     f = relaxed_memory + relaxed_memory_2
//   f = sum(relaxed(u.d(a)) for a in axes)
//
// Its values are syntax trees that use only the names of the whole program.
#ifndef LAMINA_FRONTEND_EXPANDER_H_
#define LAMINA_FRONTEND_EXPANDER_H_

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "frontend/modules.h"
#include "frontend/places.h"
#include "frontend/scope.h"
#include "frontend/syntax.h"
#include "frontend/term.h"
#include "ir/location.h"
#include "ir/program.h"

namespace lamina::frontend {

// The axis that a node names, or -1.
int AxisOf(const Syntax& node);

class Expander {
 public:
  Expander(Scope& scope, Modules& modules, Places& places);

  absl::Status Run(const std::vector<SyntaxStatement>& statements) {
    return Statements(statements);
  }

 private:
  using Result = absl::StatusOr<const Syntax*>;
  using Nodes = std::vector<const Syntax*>;
  using Names = std::map<std::string_view, const Syntax*>;

  // Fields that are declared with subscripts, as `v[a]` or `s[a, b]`.
  struct Family {
    int rank = 1;
    int size = 0;
    std::map<std::array<int, 2>, const Syntax*> members = {};
  };

  // The program's top level, or one call.
  struct Frame {
    const Module* module = nullptr;
    const Function* function = nullptr;
    int shift = 0;  // From the offsets in its file to its places.
    // Its own, and then those of each open loop. Null: a nest's own name.
    std::vector<Names> names = {{}};
    std::map<std::string_view, Family> families = {};
    const Syntax* first_argument = nullptr;
    // What the caller's `let` calls the results.
    std::vector<std::string_view> result_names = {};
    const Syntax* result = nullptr;
  };

  // expand_statements.cc
  absl::Status Statements(const std::vector<SyntaxStatement>& statements);
  absl::Status Statement(const SyntaxStatement& statement);
  absl::Status Plain(const SyntaxStatement& written);
  absl::Status CallStatement(const SyntaxStatement& written);
  absl::Status Equations(SyntaxStatement statement);
  absl::Status Let(const SyntaxStatement& written);
  absl::Status BindLet(const Syntax& name, const Syntax* value, bool is_plain);
  absl::Status Nest(const SyntaxStatement& written);
  absl::StatusOr<SyntaxStatement> Parts(const SyntaxStatement& written);
  absl::Status Lower(const SyntaxStatement& statement);
  absl::Status Bind(const Syntax& name, const Syntax* value, Names& names);
  absl::Status ForEach(std::string_view name, const Syntax& tuple,
                       absl::FunctionRef<absl::Status()> body);

  // expand_declarations.cc
  absl::Status Declaration(const SyntaxStatement& written);
  absl::Status ListParameter(SyntaxStatement statement);
  Result Options(const SyntaxStatement& written);
  Result AttributeNames(const Syntax& option);
  // The axis or the number in a field's name, as in `v[a]`.
  absl::StatusOr<int> MemberNumber(const Syntax& subscript, int rank);
  // Takes `name=` out of the options of a body's field. Null if it has none.
  Result ChosenName(SyntaxStatement& statement);
  Result DeclaredName(const Syntax& name, bool is_field);
  std::string_view ResultName(std::string_view local) const;
  absl::Status BindDeclared(const Syntax& written, const Syntax* name);
  const Syntax* ShareDeclaration(std::string_view keyword, const Syntax* name);

  // expand_expressions.cc
  Result Expand(const Syntax& node);
  Result Dispatch(const Syntax& node);
  Result Name(const Syntax& node);
  Result Binary(const Syntax& root);
  Result Comprehension(const Syntax& node);
  Result Subscript(const Syntax& node);
  Result Item(const Syntax& tuple, const Syntax& subscript);
  absl::StatusOr<bool> Condition(const Syntax& node);
  absl::StatusOr<bool> Holds(const Syntax& condition);
  // The node, with the rest of its children expanded after those `done`.
  Result WithChildren(const Syntax& node, Nodes done = {});
  // An operation on tuples becomes a tuple of operations.
  Result Spread(const Syntax* node);

  // expand_calls.cc
  Result Call(const Syntax& call, std::vector<std::string_view> results = {});
  // Null if the function returns nothing.
  Result Invoke(const Function& function, const Syntax& call,
                std::vector<std::string_view> results);
  const Function* FunctionNamed(const Syntax& callee) const;

  // expand_axes.cc
  // Null for any name but those of the functions over tuples.
  Result OverTuples(const Syntax& call);
  Result Fold(std::string_view symbol, const Syntax& tuple, ir::Location where);
  Result Derivative(const Syntax* operand, int axis, std::string_view suffix,
                    const Nodes& options, ir::Location where);
  Result AlongAxis(const Syntax& call);
  Result Property(const Syntax* attribute);
  Result AxisProperty(const Syntax* attribute);
  const Syntax* AxisTuple(ir::Lattice listed, ir::Location where);
  ir::Lattice LatticeOf(const Term& term) const;

  // expander.cc
  Frame& frame() { return frames_.back(); }
  const Frame& frame() const { return frames_.back(); }
  ir::Location Here(ir::Location where) const {
    return Shifted(where, frame().shift);
  }
  bool at_top() const {
    return frames_.size() == 1 && frame().names.size() == 1;
  }
  // What the frame, or else the program's top level, binds the name to.
  const Syntax* Bound(std::string_view name) const;
  // Whether a name of the program or of a nest hides a function or a built-in
  // word here.
  bool IsHidden(std::string_view name) const;
  absl::Status Enter(ir::Location where);
  const Syntax* New(Syntax node);
  const Syntax* NewName(std::string_view text, ir::Location where);
  const Syntax* NewNumber(double value, ir::Location where);
  const Syntax* NewTuple(Nodes items, ir::Location where);
  const Syntax* NewResolved(const Term* term, ir::Location where);
  // A written node at this frame's place, with other children.
  const Syntax* Copy(const Syntax& node, Nodes children);
  // A value that can be used many times, as if in brackets, for one's cost.
  const Syntax* Share(const Syntax* value);
  // The same, resolved now: its faults are found, and its height is forgotten.
  Result Settle(const Syntax* value);

  Scope& scope_;
  Modules& modules_;
  Places& places_;
  std::deque<Frame> frames_;
  std::deque<Syntax> nodes_;
  // The nodes that stand for functions given as arguments.
  std::map<const Syntax*, const Function*> function_values_;
  std::set<std::string_view> shareable_;  // Regions and profiles of bodies.
  // Fields that have taken the name of the `let` that is waiting for them.
  std::set<std::string_view> named_by_let_;
  bool in_nest_ = false;
  int depth_ = 0;
  int64_t work_ = 0;
  int statements_ = 0;
};

}  // namespace lamina::frontend

#endif  // LAMINA_FRONTEND_EXPANDER_H_
