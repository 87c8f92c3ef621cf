// Expressions with their names resolved, not yet placed. Every use of a `let`
// is the same node, and nothing is folded, so source order is intact.
#ifndef LAMINA_FRONTEND_TERM_H_
#define LAMINA_FRONTEND_TERM_H_

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "ir/expr.h"
#include "ir/field_summary.h"
#include "ir/location.h"
#include "ir/stencil.h"

namespace lamina::frontend {

// A set of the things that an expression can involve.
using Uses = unsigned;
inline constexpr Uses kUsesParameter = 1 << 0;
inline constexpr Uses kUsesSpacing = 1 << 1;
inline constexpr Uses kUsesTimeStep = 1 << 2;
inline constexpr Uses kUsesTime = 1 << 3;
inline constexpr Uses kUsesCoordinate = 1 << 4;
inline constexpr Uses kUsesField = 1 << 5;
inline constexpr Uses kUsesStencil = 1 << 6;
inline constexpr Uses kUsesPoints = 1 << 7;
inline constexpr Uses kUsesArray = 1 << 8;
inline constexpr Uses kUsesIndex = 1 << 9;
inline constexpr Uses kUsesReduction = 1 << 10;
inline constexpr Uses kUsesSeries = 1 << 11;
inline constexpr Uses kUsesAttribute = 1 << 12;

inline constexpr Uses kUsesSettings =
    kUsesParameter | kUsesSpacing | kUsesTimeStep;
inline constexpr Uses kUsesGrid = kUsesSettings | kUsesTime | kUsesCoordinate |
                                  kUsesField | kUsesStencil | kUsesReduction |
                                  kUsesSeries;

// A stencil whose weights wait for a location.
struct StencilRequest {
  int axis = 0;
  std::optional<int> order = {};  // Absent for `stencil(...)`.
  ir::Stencil::Spelling spelling = {};
  std::vector<double> weights = {};  // The user's.
  ir::Location weights_where = {};
  int first = 0;  // For `stencil(...)`.
};

struct Term {
  enum class Kind {
    kValue,       // `value`, wherever it is evaluated.
    kTime,        // `t`
    kCoordinate,  // On the axis `number`.
    kPadDepth,    // Likewise.
    kField,       // Program::fields[number]
    kOperation,   // `op` of the operands; in reverse if `reversed`.
    kStencil,     // `stencil` of operand 0.
    kTimeShift,   // Operand 0, `number` steps later.
    kOffset,      // Operand 0 on its own lattice, `offset` samples along.
    kSolve,       // solve(operand 0, operand 1)
  };

  Kind kind = Kind::kValue;
  std::vector<const Term*> operands = {};  // In source order.
  ir::Location where = {};
  ir::Expr value = {};
  int number = 0;
  ir::Op op = ir::Op::kConstant;
  bool reversed = false;
  ir::Offset offset = {};
  std::shared_ptr<const StencilRequest> stencil = {};
  bool is_condition = false;  // Its value is 0 or 1.

  // Terms::Add merges the operands' into these.
  Uses uses = 0;
  ir::FieldSummary fields = {};
  int depth = 0;
  std::array<const Term*, 2> points = {};  // The first two distinct names.
  int64_t every = 1;  // The steps between those at which it has a value.
  bool has_frames = false;
};

// Owns terms.
class Terms {
 public:
  const Term* Add(Term term);
  const Term* Value(ir::Expr value, Uses uses, ir::Location where);
  const Term* Operation(ir::Op op, std::vector<const Term*> operands,
                        ir::Location where);

  // Refuses a term that is too deep, or one too many.
  absl::Status CheckLimits(const Term& term) const;

 private:
  std::deque<Term> terms_;
};

// The steps between those that are multiples of both.
int64_t CommonPeriod(int64_t a, int64_t b);

// The innermost of the first parts of `term` that have one of `uses`.
const Term& FirstUse(const Term& term, Uses uses);

// Refuses a term that involves more than `allowed`. `what` names its role.
absl::Status RequireOnly(const Term& term, Uses allowed, std::string_view what);

absl::Status TooDeep(ir::Location where);

}  // namespace lamina::frontend

#endif  // LAMINA_FRONTEND_TERM_H_
