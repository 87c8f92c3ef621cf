// What the statements of a placed program read and write.
#ifndef LAMINA_IR_ACCESSES_H_
#define LAMINA_IR_ACCESSES_H_

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "ir/expr.h"
#include "ir/program.h"

namespace lamina::ir {

// The field that an equation or an injection writes, as a read.
const Expr* GridTarget(const Statement& statement);

// The grid expression that a statement evaluates, or null.
const Expr* GridValue(const Statement& statement);

bool IsInjected(const std::string& points, const Program& program);
bool IsSampled(const std::string& points, const Program& program);

// Whether it reads a set's value or an attribute, at the statement's point.
inline bool IsPointRead(Expr e) {
  return e.op() == Op::kRead && e.subscripts().empty();
}

// The set that `name` is, or that it is an attribute of.
inline std::string OwnerOf(const std::string& name) {
  return name.substr(0, name.find('.'));
}

// The set's place in Program::points and in the bindings.
int PlaceOfPoints(std::string_view name, const Program& program);

// Whether its `at` changes with time.
bool Moves(const PointSet& points);

bool CanStop(const Program& program);

// The fields that have the same values at every step.
std::set<std::string> ConstantFields(const Program& program);

// The place of the EndRepeat that closes the Repeat at `begin`.
size_t EndOfRepeat(const std::vector<Statement>& statements, size_t begin);

// The fields whose next level the statements from `begin` up to `end` write.
std::set<std::string> AdvancedFields(const std::vector<Statement>& statements,
                                     size_t begin, size_t end);

// Where the weights of an injection go.
PointTaps TapsOf(const Inject& inject, const Program& program);

// The grid's axes that `field` varies along.
std::vector<int> AxesOf(const Field& field, const Grid& grid);

// `field[x + offset[0], ...]`, with a subscript for each of those axes.
Expr FieldRead(const Field& field, const Grid& grid, int level = 0,
               Offset offset = {});

// Whether a mirror decides some of the field's own samples.
bool HasHeldSamples(const Field& field, const Grid& grid);

}  // namespace lamina::ir

#endif  // LAMINA_IR_ACCESSES_H_
