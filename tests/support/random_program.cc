#include "tests/support/random_program.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tests/support/random.h"
#include "tests/support/random_expression.h"

namespace lamina::testing {
namespace {

using absl::StrAppend;
using absl::StrCat;
using Field = Declarations::Field;

class ProgramWriter {
 public:
  explicit ProgramWriter(uint64_t seed) : random_(seed) {}

  std::string Write() {
    DeclareGrid();
    DeclareFields();
    for (int i = random_.Between(0, 2); i > 0; --i) DeclareLet();
    Update(random_.Pick(changing_));
    for (int i = random_.Between(0, 4); i > 0; --i) {
      const Field field = random_.Pick(changing_);
      const int roll = random_.Between(0, 99);
      if (roll < 15) {
        CopyToWall(field);
      } else if (roll < 33 && declared_.has_time) {
        Inject(field);
      } else if (roll < 50 && declared_.has_time) {
        Sample(field);
      } else {
        Update(field);
      }
    }
    return declarations_ + "\n" + statements_;
  }

 private:
  std::string NewName(const std::string& stem) {
    return StrCat(stem, names_++);
  }

  int PickOrder() {
    const int order =
        random_.Number({2, 2, 2, 4, 4, 4, 6, 8, 8, 10, 12, 14, 16});
    declared_.highest_order = std::max(declared_.highest_order, order);
    return order;
  }

  // Implicit averages multiply the reads of a staggered program.
  int Reads() {
    return random_.Number({20, 60, 160}) / (declared_.staggered ? 2 : 1);
  }

  void DeclareGrid() {
    const int axes = random_.Number({1, 2, 2, 3, 3, 3});
    std::vector<int> shape;
    std::vector<double> spacing;
    std::vector<double> origin;
    for (int axis = 0; axis < axes; ++axis) {
      shape.push_back(axis + 1 < axes
                          ? random_.Number({1, 2, 3, 4, 5, 7, 9, 10, 13, 19})
                          : random_.Number({1, 2, 3, 5, 8, 15, 16, 17, 31, 32,
                                            33, 35, 65, 67, 70}));
      // Binary fractions, so that a point can lie exactly on a sample.
      spacing.push_back(random_.Between(4, 7) * 0.25);
      origin.push_back(random_.Number({0, 0, -7, 3}) * 0.5);
      declared_.axes.push_back({.name = std::string(1, "xyz"[axis]),
                                .size = shape.back(),
                                .spacing = spacing.back(),
                                .origin = origin.back()});
    }
    declarations_ = Concat(
        {"grid(shape=", Tuple(shape), ", spacing=", Tuple(spacing),
         ", origin=", Tuple(origin), ", space_order=", StrCat(PickOrder()),
         ", dtype=", random_.Word({"float32", "float64"}), ")\n"});
    declared_.staggered = random_.Percent(45);
    declared_.has_time = random_.Percent(88);
    if (declared_.has_time) {
      declarations_ +=
          Concat({"time(dt=", random_.Hundredths(30, 70),
                  ", steps=", StrCat(random_.Between(1, 4)), ")\n"});
    }
    StrAppend(&declarations_, "param gain = ", random_.Hundredths(50, 110),
              "\n");
  }

  // Some names are those that generated code might want for itself.
  void DeclareFields() {
    DeclareField({.name = "m", .material = true});
    if (random_.Percent(50)) {
      DeclareField({.name = random_.Word({"rho", "double"}), .material = true});
    }
    const std::vector<std::string> names = {"u", random_.Word({"v", "r0"}),
                                            random_.Word({"w", "int"})};
    for (int i = 0, count = random_.Between(1, 3); i < count; ++i) {
      DeclareField({.name = names[i],
                    .time_order = declared_.has_time
                                      ? random_.Number({0, 1, 1, 2, 2})
                                      : 0});
      changing_.push_back(declared_.fields.back());
    }
  }

  void DeclareField(Field field) {
    std::vector<std::string> options;
    if (field.time_order > 0) {
      options.push_back(StrCat("time_order=", field.time_order));
    }
    std::vector<std::string> half;
    for (size_t axis = 0; axis < declared_.axes.size(); ++axis) {
      field.lattice[axis] =
          declared_.staggered && random_.Percent(field.material ? 15 : 40);
      if (field.lattice[axis]) half.push_back(declared_.axes[axis].name);
    }
    if (!half.empty()) {
      options.push_back("staggered=" +
                        (half.size() == 1 ? half[0] : Tuple(half)));
    }
    if (random_.Percent(15))
      options.push_back(StrCat("space_order=", PickOrder()));
    field.zero_outside = random_.Percent(50);
    if (!field.zero_outside) {
      options.push_back("outside=" + random_.Word({"edge", "periodic"}));
    }
    RandomExpression expression(declared_, {}, random_);
    std::string initial =
        Concat({field.material ? "1 + 0.3*" : "", expression.Pattern()});
    if (!field.material) {
      initial += Concat({" + 0.5*", expression.Pattern(),
                         random_.Word({"", "", "*m", "*gain"})});
    }
    StrAppend(&declarations_, "field ", field.name,
              options.empty() ? "" : "(" + absl::StrJoin(options, ", ") + ")",
              " = ", initial, "\n");
    declared_.fields.push_back(field);
  }

  void DeclareLet() {
    std::set<std::string> forbidden;
    for (const Field& field : changing_)
      forbidden.insert(field.name + ".forward");
    RandomExpression expression(declared_, forbidden, random_);
    const int reads = random_.Number({1, 2}) * (declared_.highest_order + 1);
    const std::string name = NewName("g");
    StrAppend(&declarations_, "let ", name, " = ",
              expression.Make(reads, std::nullopt), "\n");
    declared_.lets.push_back(
        {.name = name, .reads = reads, .levels = expression.levels_read()});
  }

  std::string Bound(int value) {
    if (!random_.Percent(25)) return StrCat(value);
    const std::string name = NewName("width");
    StrAppend(&declarations_, "param ", name, " = ", value < 0 ? -value : value,
              "\n");
    return StrCat(value < 0 ? "-" : "", name);
  }

  std::string PickRegion() {
    if (!regions_.empty() && random_.Percent(40)) return random_.Pick(regions_);
    std::vector<std::string> sides;
    for (const Declarations::Axis& axis : declared_.axes) {
      const bool needed = sides.empty() && &axis == &declared_.axes.back();
      if (!needed && random_.Percent(40)) continue;
      // Mostly inside the axis; otherwise anything, empty boxes included.
      const bool wild = random_.Percent(20);
      const int far = axis.size + 2;
      const int begin = wild ? random_.Between(-far, far)
                             : random_.Between(0, (axis.size - 1) / 2);
      const int end = wild ? random_.Between(-far, far)
                           : random_.Between(begin + 1, axis.size);
      const bool from_end = !wild && end < axis.size && random_.Percent(50);
      sides.push_back(Concat(
          {axis.name, "=(", random_.Percent(15) ? "None" : Bound(begin), ", ",
           random_.Percent(15) ? "None"
                               : Bound(from_end ? end - axis.size : end),
           ")"}));
    }
    regions_.push_back(NewName("box"));
    StrAppend(&declarations_, "region ", regions_.back(), "(",
              absl::StrJoin(sides, ", "), ")\n");
    return regions_.back();
  }

  std::string PickTarget(const Field& field) {
    return field.time_order > 0 && random_.Percent(85) ? field.name + ".forward"
                                                       : field.name;
  }

  // Every equation has a plain term, so that no result is only rounding error.
  void Update(const Field& field) {
    const std::string& u = field.name;
    const std::string target = PickTarget(field);
    RandomExpression expression(declared_, {target}, random_);
    const std::string change =
        Concat({random_.Hundredths(30, 70), "*",
                expression.Make(Reads(), field.lattice)});
    const int roll = random_.Between(0, 99);
    std::string right;
    if (roll < 15) {
      right = StrCat(" += ", change);
    } else if (roll < 30) {
      right = StrCat(" = ", expression.Pattern(), " + ", change);
    } else if (roll < 60 && target != u) {
      const std::string rate =
          field.time_order == 1 ? StrCat(u, ".dt")
                                : StrCat("(1 + m)*", u, ".dt2 + 0.3*", u,
                                         random_.Word({".dt", ".dtc", ".dtl"}));
      right = StrCat(" = solve(", rate, " - ", change, ", ", target, ")");
    } else if (roll < 80 && target != u && field.time_order == 2) {
      right = StrCat(" = 1.4*", u, " - 0.7*", u, ".backward + ", change);
    } else {
      right = Concat({" = ", random_.Hundredths(50, 90), "*",
                      random_.Pick(field.Levels()), " + ", change});
    }
    StrAppend(&statements_, target, right,
              random_.Percent(28) ? " on " + PickRegion() : "", "\n");
  }

  void CopyToWall(const Field& field) {
    const Declarations::Axis across = random_.Pick(declared_.axes);
    const int width = across.size >= 4 ? random_.Between(1, 2) : 1;
    const bool low = random_.Percent(50);
    const std::string wall = NewName("wall");
    StrAppend(&declarations_, "region ", wall, "(", across.name, "=",
              low ? StrCat("(0, ", width, ")") : StrCat("(", -width, ", None)"),
              ")\n");
    std::vector<std::string> subscripts;
    subscripts.reserve(declared_.axes.size());
    for (const Declarations::Axis& axis : declared_.axes) {
      subscripts.push_back(axis.name == across.name
                               ? StrCat(axis.name, low ? "+" : "-", width)
                               : axis.name);
    }
    const std::string target = PickTarget(field);
    StrAppend(&statements_, target, random_.Word({" = ", " = -"}), target, "[",
              absl::StrJoin(subscripts, ", "), "] on ", wall, "\n");
  }

  // On the boundary, on samples, between them, and sometimes twice in one
  // place.
  std::string DeclarePoints(const std::string& stem,
                            const std::string& values) {
    std::vector<std::string> points;
    for (int i = random_.Between(1, 4); i > 0; --i) {
      std::vector<std::string> coordinates;
      for (const Declarations::Axis& axis : declared_.axes) {
        const int last = 16 * (axis.size - 1);
        const int any = random_.Between(0, last);
        const int sixteenths =
            random_.Number({0, last, any / 8 * 8, any, any, any});
        coordinates.push_back(
            Concat({StrCat(axis.origin), " + ", StrCat(sixteenths), "/16*h_",
                    axis.name}));
      }
      points.insert(points.end(), random_.Percent(15) ? 2 : 1,
                    Tuple(coordinates));
    }
    std::string name = NewName(stem);
    StrAppend(&declarations_, "points ", name, "(at=[",
              absl::StrJoin(points, ", "), "]",
              random_.Percent(40) ? ", interpolation=sinc" : "", ")", values,
              "\n");
    return name;
  }

  void Inject(const Field& field) {
    const std::string points =
        !points_.empty() && random_.Percent(40)
            ? random_.Pick(points_)
            : DeclarePoints("src", random_.Word({" = ricker(0.4, t0=0.5)",
                                                 " = cos(2*t)", " = 1"}));
    points_.push_back(points);
    const std::vector<std::string> levels = field.Levels();
    RandomExpression expression(declared_, {levels.begin(), levels.end()},
                                random_);
    statements_ += Concat(
        {"inject ", PickTarget(field), " += 0.5*", points, "*",
         random_.Percent(75) ? expression.Coefficient()
                             : "cos(" + expression.Make(4, field.lattice) + ")",
         "\n"});
  }

  void Sample(const Field& field) {
    points_.push_back(DeclarePoints("rec", random_.Word({"", "", " = 7"})));
    RandomExpression expression(declared_, {}, random_);
    statements_ += Concat(
        {"sample ", points_.back(), " = ", random_.Pick(field.Levels()),
         random_.Percent(40) ? " + " + expression.Make(12, std::nullopt) : "",
         "\n"});
  }

  Random random_;
  Declarations declared_;
  std::vector<Field> changing_;
  std::vector<std::string> regions_;
  std::vector<std::string> points_;
  int names_ = 0;
  std::string declarations_;
  std::string statements_;
};

}  // namespace

std::string RandomProgram(uint64_t seed) { return ProgramWriter(seed).Write(); }

}  // namespace lamina::testing
