// What lets one text serve any number of axes.
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "frontend/arguments.h"
#include "frontend/expander.h"
#include "frontend/limits.h"
#include "frontend/resolve.h"
#include "frontend/suggest.h"
#include "frontend/syntax.h"
#include "frontend/term.h"
#include "frontend/values.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/location.h"
#include "ir/program.h"
#include "ir/status_macros.h"

namespace lamina::frontend {

using Kind = Syntax::Kind;

const Syntax* Expander::AxisTuple(ir::Lattice listed, ir::Location where) {
  Nodes items;
  for (int axis = 0; axis < scope_.axes(); ++axis) {
    if (listed[axis]) items.push_back(NewName(ir::kAxisNames[axis], where));
  }
  return NewTuple(std::move(items), where);
}

ir::Lattice Expander::LatticeOf(const Term& term) const {
  ir::Lattice lattice = {};
  for (int axis = 0; axis < scope_.axes(); ++axis)
    lattice[axis] = term.fields.IsHalf(axis, false);
  return lattice;
}

Expander::Result Expander::Fold(std::string_view symbol, const Syntax& tuple,
                                ir::Location where) {
  const Syntax* total = nullptr;
  for (const Syntax* item : tuple.children) {
    LAMINA_ASSIGN_OR_RETURN(total, total == nullptr
                                       ? Share(item)
                                       : Spread(New({.kind = Kind::kBinary,
                                                     .text = symbol,
                                                     .text_where = where,
                                                     .children = {total, item},
                                                     .where = where})));
    if (total->height > kMaxSyntaxHeight) return TooDeep(where);
  }
  work_ += std::ssize(tuple.children);
  return total != nullptr ? total : NewNumber(symbol == "+" ? 0 : 1, where);
}

// The attribute ".d" + axis + suffix, or with no axis "." + suffix.
Expander::Result Expander::Derivative(const Syntax* operand, int axis,
                                      std::string_view suffix,
                                      const Nodes& options,
                                      ir::Location where) {
  if (operand->kind == Kind::kSequence) {
    LAMINA_RETURN_IF_ERROR(Enter(where));
    Nodes items;
    for (const Syntax* item : operand->children) {
      LAMINA_ASSIGN_OR_RETURN(items.emplace_back(),
                              Derivative(item, axis, suffix, options, where));
    }
    --depth_;
    return NewTuple(std::move(items), where);
  }
  Nodes children = {
      New({.kind = Kind::kAttribute,
           .text = axis < 0 ? suffix
                            : scope_.Keep(absl::StrCat(
                                  "d", ir::kAxisNames[axis], suffix)),
           .text_where = where,
           .children = {operand},
           .where = where})};
  children.insert(children.end(), options.begin(), options.end());
  return New(
      {.kind = Kind::kCall, .children = std::move(children), .where = where});
}

// `e.d(a, order=4)` is `e.dx(order=4)`. Any other attribute's call stays.
Expander::Result Expander::AlongAxis(const Syntax& call) {
  const Syntax& attribute = call.child(0);
  const Syntax* operand = attribute.children[0];
  const std::string_view name = attribute.text;
  Nodes options(call.children.begin() + 1, call.children.end());
  if (name != "d" && name != "d2" && name != "dl" && name != "dr") {
    if (operand->kind != Kind::kSequence) return &call;
    return Derivative(operand, -1, name, options, call.where);
  }
  if (options.empty() || options[0]->kind == Kind::kKeyword) {
    return ir::UserError(call.where, Quote(name) + " needs an axis",
                         "write it as in u.d(x), which is u.dx");
  }
  LAMINA_ASSIGN_OR_RETURN(const int axis, Axis(*options[0], scope_.axes()));
  options.erase(options.begin());
  return Derivative(operand, axis, name.substr(1), options, call.where);
}

Expander::Result Expander::OverTuples(const Syntax& call) {
  const Syntax& callee = call.child(0);
  const std::string_view name = callee.text;
  const Syntax* first = call.children.size() > 1 ? call.children[1] : nullptr;
  const bool of_tuple = first != nullptr && first->kind == Kind::kSequence;
  if ((name == "min" || name == "max") && of_tuple &&
      call.children.size() == 2) {
    if (first->children.size() == 1) return first->children[0];
    Nodes children = first->children;
    children.insert(children.begin(), &callee);
    return New({.kind = Kind::kCall,
                .children = std::move(children),
                .where = call.where});
  }
  const bool derives = name == "grad" || name == "div";
  if (!callee.built_in || !(derives || name == "prod" || name == "len" ||
                            name == "range" || (name == "sum" && of_tuple)))
    return nullptr;
  Signature signature = {name, {"value"}, 1};
  if (derives) signature.parameters = {"value", "order", "shift"};
  LAMINA_ASSIGN_OR_RETURN(const Arguments arguments,
                          Arguments::Match(call, signature));
  const Syntax* value = Share(arguments["value"]);
  Nodes items;
  if (name == "range") {
    LAMINA_ASSIGN_OR_RETURN(
        const int64_t count,
        Whole(*value, 0, "the length of a range", 0, kMaxRange, scope_));
    for (int i = 0; i < count; ++i) items.push_back(NewNumber(i, call.where));
    return NewTuple(std::move(items), call.where);
  }
  if (derives && scope_.axes() == 0) return MissingAxis(call.where, 0, 0);
  if (name != "grad" &&
      (value->kind != Kind::kSequence ||
       (derives && value->children.size() != scope_.axes()))) {
    return ir::UserError(
        value->where,
        absl::StrCat(name, " needs a tuple",
                     derives ? " with an item for each axis" : ""),
        "write one as in (a, b), grad(u) or [u.d(a) for a in axes]");
  }
  if (name == "len") return NewNumber(std::ssize(value->children), call.where);
  if (!derives) return Fold(name == "sum" ? "+" : "*", *value, call.where);

  Nodes options;
  for (const std::string_view option : {"order", "shift"}) {
    if (arguments[option] == nullptr) continue;
    options.push_back(New({.kind = Kind::kKeyword,
                           .text = option,
                           .children = {arguments[option]},
                           .where = arguments[option]->where}));
  }
  for (int axis = 0; axis < scope_.axes(); ++axis) {
    LAMINA_ASSIGN_OR_RETURN(
        items.emplace_back(),
        Derivative(name == "grad" ? value : value->children[axis], axis, "",
                   options, call.where));
  }
  const Syntax* tuple = NewTuple(std::move(items), call.where);
  return name == "grad" ? tuple : Fold("+", *tuple, call.where);
}

Expander::Result Expander::AxisProperty(const Syntax* attribute) {
  LAMINA_ASSIGN_OR_RETURN(const int axis,
                          Axis(attribute->child(0), scope_.axes()));
  const std::string_view name = attribute->text;
  const ir::Location where = attribute->where;
  const ir::Grid& grid = scope_.program().grid;
  if (name == "padded")
    return NewName(grid.IsPadded(axis) ? "True" : "False", where);
  if (name == "spacing") return NewName(ir::Spacing(axis).name(), where);
  if (name == "pad") {
    return New({.kind = Kind::kName,
                .text = ir::PadDepth(axis, false).name(),
                .where = where,
                .built_in = true});
  }
  const ir::Expr cells = grid.pad[axis][name == "before" ? 0 : 1];
  return NewResolved(scope_.terms().Value(
                         cells, cells.IsConstant() ? 0 : kUsesParameter, where),
                     where);
}

Expander::Result Expander::Property(const Syntax* attribute) {
  const std::string_view name = attribute->text;
  const Syntax& owner = attribute->child(0);
  if (AxisOf(owner) >= 0 &&
      (name == "spacing" || name == "pad" || name == "before" ||
       name == "after" || name == "padded"))
    return AxisProperty(attribute);
  if (owner.kind == Kind::kName &&
      ir::Find(scope_.program().attributes,
               absl::StrCat(owner.text, ".", name)) != nullptr)
    return attribute;
  if (name == "is_tuple")
    return NewName(owner.kind == Kind::kSequence ? "True" : "False",
                   attribute->where);
  if (name != "lattice" && name != "axis" && name != "operand" &&
      name != "degree" && name != "period")
    return Spread(attribute);

  const ir::Location where = attribute->where;
  LAMINA_ASSIGN_OR_RETURN(const Term* term, Resolve(owner, scope_));
  if (name == "lattice") return AxisTuple(LatticeOf(*term), where);
  if (name == "period")
    return NewNumber(static_cast<double>(term->every), where);
  const int degree = term->stencil ? term->stencil->order.value_or(0) : 0;
  if (name == "degree") return NewNumber(degree, where);
  if (degree == 0) {
    return ir::UserError(where,
                         "only a derivative has an ." + std::string(name),
                         "give one along one axis, such as u.dx");
  }
  return name == "axis" ? NewName(ir::kAxisNames[term->stencil->axis], where)
                        : NewResolved(term->operands[0], where);
}

}  // namespace lamina::frontend
