#include "ir/verify.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "ir/accesses.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/program.h"
#include "ir/traverse.h"

namespace lamina::ir {
namespace {

using Names = std::set<std::string, std::less<>>;

// What an expression may name, beside parameters and built-in scalars.
struct Visible {
  bool grid = false;
  Names reads = {};
  Names indices = {};
  bool position = false;  // That of a point.
};

class Verifier {
 public:
  explicit Verifier(const Program& program) : program_(program) {}

  absl::Status Run() {
    Require(program_.grid.axes >= 0 && program_.grid.axes <= kMaxAxes,
            "a grid has at most three axes");
    if (!status_.ok()) return status_;
    Require(program_.grid.axes > 0 ||
                (program_.fields.empty() && program_.points.empty()),
            "fields and points need a grid");
    CheckDeclarations();
    for (int i = 0; i < program_.statements.size(); ++i) {
      subject_ = absl::StrCat("statement ", i);
      std::visit([this](const auto& statement) { Check(statement); },
                 program_.statements[i]);
    }
    Require(open_repeats_ == 0, "every repeat ends");
    return status_;
  }

 private:
  void Require(bool holds, std::string_view invariant) {
    if (holds || !status_.ok()) return;
    status_ = absl::InternalError(
        absl::StrCat(subject_, " breaks an invariant: ", invariant));
  }

  void Declare(const std::string& name) {
    subject_ = absl::StrCat("'", name, "'");
    Require(declared_.insert(name).second, "names are unique");
  }

  void CheckDeclarations() {
    for (const Parameter& parameter : program_.parameters) {
      Declare(parameter.name);
    }
    for (const Field& field : program_.fields) {
      Declare(field.name);
      CheckValue(field.initial, fields_);
      fields_.reads.insert(field.name);
    }
    for (const PointSet& points : program_.points) {
      Declare(points.name);
      Require(points.at.size() % std::max(program_.grid.axes, 1) == 0,
              "a point has a coordinate on each axis");
      for (const Expr coordinate : points.at) CheckValue(coordinate, {});
      CheckValue(points.initial, {.position = true});
    }
    for (const Attribute& attribute : program_.attributes) {
      Declare(attribute.name);
      Require(Find(program_.points, attribute.points) != nullptr,
              "the points are declared");
      CheckValue(attribute.initial, {.position = true});
    }
    for (const Series& series : program_.series) {
      Declare(series.name);
      CheckValue(series.initial, {});
    }
    for (const Region& region : program_.regions) {
      Declare(region.name);
      for (const auto& [begin, end] : region.bounds) {
        CheckValue(begin.value_or(Expr()), {});
        CheckValue(end.value_or(Expr()), {});
      }
    }
    for (const Array& array : program_.arrays) {
      Declare(array.name);
      Visible visible = arrays_;
      for (int i = 0; i < array.shape.size(); ++i) {
        CheckAffine(array.shape[i], {});
        visible.indices.insert(absl::StrCat("dim.", i));
      }
      CheckValue(array.initial, visible);
      arrays_.reads.insert(array.name);
    }
    for (const Reduction& reduction : program_.reductions)
      Declare(reduction.name);
    for (const std::string& name : program_.lets) Declare(name);
  }

  void CheckAffine(const Index& index, const Names& indices) {
    Require(index.IsAffine(), "subscripts and sizes are affine");
    for (const Index::Term& term : index.terms()) {
      Require(indices.contains(term.atom->name) ||
                  Find(program_.parameters, term.atom->name) != nullptr,
              "a variable is an index or a parameter");
    }
  }

  void CheckRead(Expr read, const Visible& visible) {
    Require(visible.reads.contains(read.name()), "what is read is in scope");
    if (const Field* field = Find(program_.fields, read.name())) {
      Require(
          read == FieldRead(*field, program_.grid, read.level(), read.offset()),
          "a field is read at a constant offset");
      Require(
          read.level() == 0 || (field->time_order > 0 && read.level() <= 1 &&
                                read.level() > -field->time_order),
          "a time level is within time_order");
      return;
    }
    const Array* array = Find(program_.arrays, read.name());
    Require(read.level() == 0, "only fields have time levels");
    Require(read.subscripts().size() == (array ? array->shape.size() : 0),
            "there is a subscript for each dimension");
    for (const Index& subscript : read.subscripts()) {
      CheckAffine(subscript, visible.indices);
    }
  }

  bool IsScalar(Expr symbol, const Visible& visible) const {
    for (int axis = 0; axis < program_.grid.axes; ++axis) {
      if (symbol == Spacing(axis) || symbol == Origin(axis)) return true;
      if (symbol == PointPosition(axis)) return visible.position;
    }
    if (IsTabulated(symbol))
      return Find(program_.series, symbol.name()) != nullptr;
    if (IsReduced(symbol))
      return Find(program_.reductions, symbol.name()) != nullptr;
    return symbol == Time() || symbol == TimeStep() ||
           Find(program_.parameters, symbol.name()) != nullptr;
  }

  void CheckValue(Expr value, const Visible& visible) {
    for (const Expr e : PostOrder({value})) {
      Require(e.op() <= Op::kSelect, "there are no vector operations");
      if (e.op() == Op::kRead) CheckRead(e, visible);
      if (e.op() == Op::kIndexValue) {
        CheckAffine(e.subscripts()[0], visible.indices);
      }
      if (e.op() == Op::kSymbol)
        Require(IsScalar(e, visible), "scalars are declared");
      if (e.IsConstant()) {
        Require(std::isfinite(e.value()), "constants are finite");
      }
      if (e.op() == Op::kCoordinate || e.op() == Op::kStencil) {
        Require(visible.grid && e.axis() < program_.grid.axes,
                "coordinates and stencils are on the grid's axes");
      }
      if (e.op() == Op::kStencil) {
        Require(!e.stencil().weights.empty(), "a stencil has weights");
      }
    }
  }

  void CheckGridTarget(Expr target) {
    Require(target.op() == Op::kRead && target.offset() == Offset{} &&
                target.level() >= 0,
            "a target is a read of level n or n+1 with no offset");
    CheckValue(target, fields_);
  }

  void Check(const Equation& equation) {
    CheckGridTarget(equation.target);
    CheckValue(equation.value, fields_);
    Require(equation.region.empty() ||
                Find(program_.regions, equation.region) != nullptr,
            "the region is declared");
  }

  Visible AtPoints() const {
    Visible visible = fields_;
    for (const PointSet& points : program_.points)
      visible.reads.insert(points.name);
    for (const Attribute& attribute : program_.attributes)
      visible.reads.insert(attribute.name);
    return visible;
  }

  void Check(const Inject& inject) {
    CheckGridTarget(inject.target);
    Require(Find(program_.points, inject.points) != nullptr,
            "the points are declared");
    CheckValue(inject.value, AtPoints());
    for (const Expr read : Collect({inject.value}, Op::kRead)) {
      Require(read.name() != inject.target.name() ||
                  read.level() != inject.target.level(),
              "an injection does not read its target");
    }
  }

  void Check(const Sample& sample) {
    Require(Find(program_.points, sample.points) != nullptr,
            "the points are declared");
    CheckValue(sample.value, AtPoints());
  }

  void Check(const Reduce& reduce) {
    CheckValue(Reduced(reduce.name), {});
    CheckValue(reduce.value, fields_);
  }
  void Check(const Stop& stop) { CheckValue(stop.condition, {}); }
  void Check(const Repeat& repeat) {
    CheckValue(repeat.count, {});
    ++open_repeats_;
  }
  void Check(EndRepeat /*end*/) {
    Require(open_repeats_-- > 0, "a repeat begins before it ends");
  }

  void Check(const Nest& nest) {
    Declare(nest.name);
    Visible visible = arrays_;
    for (const Nest::Loop& loop : nest.loops) {
      CheckAffine(loop.extent, {});
      Require(visible.indices.insert(loop.index).second &&
                  Find(program_.parameters, loop.index) == nullptr,
              "loop indices are unique");
    }
    for (const Nest::Update& update : nest.body) {
      const Array* array = Find(program_.arrays, update.target.name());
      Require(update.target.op() == Op::kRead && array != nullptr &&
                  array->role != Array::Role::kInput &&
                  array->role != Array::Role::kConst,
              "a target is a writable array");
      CheckValue(update.target, visible);
      CheckValue(update.value, visible);
    }
  }

  const Program& program_;
  std::string subject_ = "the program";
  Names declared_;
  Visible fields_ = {.grid = true};
  Visible arrays_;
  int open_repeats_ = 0;
  absl::Status status_;
};

}  // namespace

absl::Status Verify(const Program& program) { return Verifier(program).Run(); }

}  // namespace lamina::ir
