// What the transposes of all statements share: the declarations, the tape, and
// the sums in which the gradients of constants collect.
#ifndef LAMINA_PASSES_ADJOINT_TRANSPOSER_H_
#define LAMINA_PASSES_ADJOINT_TRANSPOSER_H_

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "ir/expr.h"
#include "ir/program.h"
#include "passes/adjoint/activity.h"
#include "passes/adjoint/adjoint_programs.h"
#include "passes/adjoint/choose_tape.h"
#include "passes/adjoint/declarations.h"
#include "passes/adjoint/gather.h"
#include "passes/adjoint/pull_back.h"
#include "passes/adjoint/question.h"
#include "passes/adjoint/versions.h"

namespace lamina::passes::adjoint {

using Statements = std::vector<ir::Statement>;

// A term of the adjoint of a leaf, which is as in Flow.
struct Contribution {
  ir::Expr leaf;
  Term term;
  bool coefficient = false;
};

std::vector<Contribution> Contributions(const std::vector<Flow>& flows,
                                        int64_t every);

struct Transposer {
  Transposer(const ir::Program& program, const Question& asked)
      : primal(program),
        question(asked),
        scope(program),
        activity(program, asked) {}

  bool IsOutput(const std::string& name, int level = 0) const {
    return question.outputs.contains({name, level});
  }
  // Whether the values that it starts with need an adjoint.
  bool StartsActive(const std::string& name, ir::Expr initial) {
    return question.inputs.contains(name) ||
           (question.UsesDefault(name) && activity.Of(initial).active);
  }

  // A field that one statement sets at each step. Outside repeats it has time
  // levels, so that later steps can read it.
  ir::Expr Declare(const std::string& stem, const ir::Field& like, int repeat);
  Site SiteOf(const VersionedStatement& at, const Domain& domain);
  const std::string& RowsOf(const Rows& wanted);

  // The adjoint of a constant field, a parameter or an array, or of the
  // elements of an array that a parameter is spread over.
  ir::Expr SumOf(const std::string& name);
  const std::string& ArrayOf(const std::string& name);
  // Adds contributions to the sums of their leaves, which are constant.
  void Accumulate(const std::vector<Contribution>& contributions,
                  Statements& out);

  const ir::Program& primal;
  const Question& question;
  Declarations scope;
  Activity activity;
  Gatherer gatherer{scope, question.shape};
  TapeChooser tape{scope};
  AdjointPrograms result;

  std::set<std::string> levelled;  // The fields from Declare that have levels.
  std::map<std::string, ir::Expr> sums;
  std::vector<std::pair<ir::Expr, ir::Expr>> coefficient_sums;
  std::map<std::string, std::string> arrays;
  std::map<std::tuple<std::string, Rows::Holds, int>, std::string> rows;
};

}  // namespace lamina::passes::adjoint

#endif  // LAMINA_PASSES_ADJOINT_TRANSPOSER_H_
