// The names under which values go into and come out of a program.
#ifndef LAMINA_API_NAMES_H_
#define LAMINA_API_NAMES_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "ir/bindings.h"
#include "ir/program.h"
#include "ir/scalar_type.h"

namespace lamina::api {

// What `u`, `u.backward`, `A`, `rec` or `rec.coordinates` stands for.
struct Variable {
  enum class Kind {
    kField,
    kArray,
    kPointValues,
    kCoordinates,
    kFrames,  // A field with `save=`.
    kReduction,
    kParameter,  // Only as the input of a derivative.
    kSeries,
    kAttribute,  // Its name is like `das.tx`.
  };
  Kind kind = Kind::kField;
  std::string name;  // Of the declaration.
  int index = 0;     // Among the declarations of its kind.
  int level =
      0;  // -1 for each `.backward`, or `.forward` if time runs backward.
  ir::ScalarType type = ir::ScalarType::kFloat32;

  bool is_field() const {
    return kind == Kind::kField || kind == Kind::kFrames;
  }
  // Whether it is a series or an attribute, which no statement can write.
  bool is_table() const {
    return kind == Kind::kSeries || kind == Kind::kAttribute;
  }
  // Whether its first axis is the step.
  bool has_rows() const {
    return kind == Kind::kPointValues || kind == Kind::kReduction ||
           kind == Kind::kSeries;
  }
  bool operator==(const Variable&) const = default;
};

absl::StatusOr<Variable> FindVariable(std::string_view spelling,
                                      const ir::Program& program);

// The place of a parameter in Program::parameters.
absl::StatusOr<int> FindParameter(std::string_view name,
                                  const ir::Program& program);

// Every field, array, point set, reduction, series and attribute, in order of
// declaration.
std::vector<Variable> DeclaredVariables(const ir::Program& program);

// Those that a statement assigns to, injects into, samples into or reduces.
std::vector<Variable> WrittenVariables(const ir::Program& program);

// The place of the set whose values, coordinates or attribute it is.
int PointsOf(const Variable& variable, const ir::Program& program);

// How many levels hold values between two steps.
int LevelCount(const Variable& variable, const ir::Program& program);

// With no padding, unless `padded`.
std::vector<int64_t> ShapeOf(const Variable& variable,
                             const ir::Program& program,
                             const ir::Bindings& bindings, bool padded = false);

}  // namespace lamina::api

#endif  // LAMINA_API_NAMES_H_
