// The text of random grid expressions, for random_program.cc.
#ifndef LAMINA_TESTS_SUPPORT_RANDOM_EXPRESSION_H_
#define LAMINA_TESTS_SUPPORT_RANDOM_EXPRESSION_H_

#include <array>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tests/support/random.h"

namespace lamina::testing {

using Lattice = std::array<bool, 3>;

// What a program has declared so far.
struct Declarations {
  struct Axis {
    std::string name;
    int size = 1;
    double spacing = 1;
    double origin = 0;
  };
  struct Field {
    std::string name;
    bool material = false;  // Near 1 in the domain, and never written.
    int time_order = 0;
    Lattice lattice = {};
    bool zero_outside = true;

    // "u", "u.forward" and so on.
    std::vector<std::string> Levels() const;
  };
  struct Let {
    std::string name;
    int reads = 0;  // When it is expanded.
    std::set<std::string> levels = {};
  };
  std::vector<Axis> axes = {};
  std::vector<Field> fields = {};  // The first is a material.
  std::vector<Let> lets = {};
  int highest_order = 2;
  bool has_time = false;
  bool staggered = false;
};

// Every expression holds a field, grows at most in proportion to the fields
// that change, and is continuous in them.
class RandomExpression {
 public:
  // It never reads the time levels in `forbidden`.
  RandomExpression(const Declarations& declared,
                   std::set<std::string> forbidden, Random& random);

  // One that expands to about `reads` reads at most. `location` is where it
  // will be evaluated, if that is known.
  std::string Make(int reads, std::optional<Lattice> location);

  // A factor of about 1 that is finite everywhere.
  std::string Coefficient();
  // A wave in the coordinates, between -1 and 1.
  std::string Pattern();

  const std::set<std::string>& levels_read() const { return levels_read_; }

 private:
  struct Level {
    std::string text;
    const Declarations::Field* field;
  };
  // The text around an operand.
  struct Operator {
    std::string before;
    std::string after;
    int taps = 1;
  };

  Level PickLevel();
  std::string Leaf();
  std::string TimeDerivative();
  std::string Nonlinear(int reads, std::optional<Lattice> location);
  std::string Stencil(int reads);
  std::string LatticeStencil(const Lattice& location);
  Operator PickOperator();
  std::string Weights(int count);

  const Declarations& declared_;
  std::set<std::string> forbidden_;
  Random& random_;
  std::set<std::string> levels_read_;
  int depth_ = 0;
};

}  // namespace lamina::testing

#endif  // LAMINA_TESTS_SUPPORT_RANDOM_EXPRESSION_H_
