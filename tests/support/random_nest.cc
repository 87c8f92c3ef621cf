#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tests/support/random.h"
#include "tests/support/random_program.h"

namespace lamina::testing {
namespace {

using absl::StrAppend;
using absl::StrCat;

constexpr int kMaxIterations = 5000;

class NestWriter {
 public:
  explicit NestWriter(uint64_t seed) : random_(seed) {}

  NestProgram Write() {
    nest_.name = "work";
    std::vector<std::string> loops;
    int iterations = 1;
    for (int i = 0, count = random_.Number({1, 2, 2, 3, 3, 3, 4}); i < count;
         ++i) {
      const int extent =
          std::min(random_.Number({1, 2, 3, 5, 7, 8, 12, 16, 17, 33, 40}),
                   kMaxIterations / iterations);
      iterations *= extent;
      const NestProgram::Index index = {.name = std::string(1, "ijkl"[i]),
                                        .extent = extent,
                                        .run_time = random_.Percent(25)};
      nest_.indices.push_back(index);
      loops.push_back(StrCat(index.name, "=", Size(extent, index.run_time)));
    }
    AddArray("A", false);
    if (random_.Percent(70)) AddArray("B", false);
    std::string body = Assign("C");
    if (random_.Percent(35)) body += Assign("D");

    const std::string dtype = random_.Word({"float32", "float64"});
    for (size_t array = 0; array < arrays_.size(); ++array)
      Declare(array, dtype);
    StrAppend(&nest_.text, "\nnest ", nest_.name, "(",
              absl::StrJoin(loops, ", "), ") {\n", body, "}\n");
    return nest_;
  }

 private:
  // The weight of each index in one subscript.
  using Weights = std::vector<int>;
  struct Array {
    std::vector<Weights>
        usual;  // Most accesses differ from this by a constant.
    std::vector<int> shape;
  };

  std::string Size(int size, bool run_time) {
    if (!run_time) return StrCat(size);
    std::string name = StrCat("N", parameters_++);
    StrAppend(&nest_.text, "param ", name, " = ", size, "\n");
    return name;
  }

  std::vector<Weights> PickSubscripts(int rank) {
    const int count = static_cast<int>(nest_.indices.size());
    std::vector<int> unused;
    std::vector<Weights> subscripts(rank, Weights(count));
    for (Weights& weights : subscripts) {
      if (unused.empty()) {
        for (int i = 0; i < count; ++i) unused.push_back(i);
      }
      const int index = random_.Pick(unused);
      std::erase(unused, index);
      if (random_.Percent(15)) weights[random_.Between(0, count - 1)] = 1;
      weights[index] = random_.Number({1, 1, 1, 1, 1, 1, 1, 1, 2, -1});
    }
    // Usually in the order of the loops, as people write them.
    if (random_.Percent(60)) std::ranges::sort(subscripts, std::greater());
    return subscripts;
  }

  size_t AddArray(const std::string& name, bool written) {
    const int most = std::min(3, static_cast<int>(nest_.indices.size()));
    const int rank = random_.Percent(50) ? most : random_.Between(1, most);
    nest_.arrays.push_back({.name = name, .rank = rank, .written = written});
    arrays_.push_back(
        {.usual = PickSubscripts(rank), .shape = std::vector<int>(rank, 1)});
    return arrays_.size() - 1;
  }

  // Grows the array to hold the access.
  std::string Access(size_t number) {
    Array& array = arrays_[number];
    const int rank = nest_.arrays[number].rank;
    const std::vector<Weights> subscripts =
        random_.Percent(88) ? array.usual : PickSubscripts(rank);
    std::vector<std::string> texts;
    for (int axis = 0; axis < rank; ++axis) {
      int constant = random_.Number({0, 0, 0, 1, 1, 2});
      int highest = constant;
      std::vector<std::string> terms;
      for (size_t i = 0; i < nest_.indices.size(); ++i) {
        const int weight = subscripts[axis][i];
        if (weight == 0) continue;
        const NestProgram::Index& index = nest_.indices[i];
        terms.push_back(weight == 1 ? index.name
                                    : StrCat(weight, "*", index.name));
        highest += std::max(weight, -weight) * (index.extent - 1);
        if (weight < 0) constant -= weight * (index.extent - 1);
      }
      if (constant != 0) terms.push_back(StrCat(constant));
      texts.push_back(absl::StrJoin(terms, " + "));
      array.shape[axis] = std::max(array.shape[axis], highest + 1);
    }
    return StrCat(nest_.arrays[number].name, "[", absl::StrJoin(texts, ", "),
                  "]");
  }

  // Values stay positive, so no sum cancels. An array feeds back only into
  // itself, and then with a gain below 1.
  std::string Assign(const std::string& name) {
    const size_t target = AddArray(name, true);
    std::string value = Access(0);
    for (size_t source = random_.Between(0, 1); source < target; ++source) {
      value += Concat({random_.Word({"*", " + 0.5*"}), Access(source)});
    }
    const int roll = random_.Between(0, 99);
    if (roll >= 70) value += Concat({" + 0.4*", Access(target)});
    if (roll >= 90) value += Concat({" + 0.3*", Access(target)});
    return Concat(
        {"  ", Access(target), roll < 50 ? " += " : " = ", value, "\n"});
  }

  std::string Layout(const std::vector<int>& shape) {
    if (random_.Percent(85)) {
      return random_.Word({"FIRST_MAJOR", "FIRST_MAJOR", "LAST_MAJOR"});
    }
    std::vector<int> strides(shape.size());
    int span = random_.Number({1, 1, 2});
    for (size_t axis = shape.size(); axis > 0; --axis) {
      strides[axis - 1] = span;
      span = span * shape[axis - 1] + random_.Between(0, 3);
    }
    return Tuple(strides);
  }

  void Declare(size_t number, const std::string& dtype) {
    const NestProgram::Array& array = nest_.arrays[number];
    std::vector<int>& shape = arrays_[number].shape;
    std::vector<std::string> sizes;
    std::string phase = random_.Hundredths(0, 300);
    for (int axis = 0; axis < array.rank; ++axis) {
      shape[axis] += random_.Number({0, 0, 0, 1, 3});
      sizes.push_back(Size(shape[axis], random_.Percent(15)));
      phase +=
          Concat({" + ", random_.Hundredths(20, 90), "*", StrCat("i", axis)});
    }
    nest_.text += Concat(
        {"array ", array.name, "(shape=", Tuple(sizes), ", role=",
         array.written ? random_.Word({"input_output", "input_output", "temp"})
                       : random_.Word({"input", "input", "const"}),
         ", layout=", Layout(shape), ", dtype=", dtype, ") = 1 + 0.5*sin(",
         phase, ")\n"});
  }

  Random random_;
  NestProgram nest_;
  std::vector<Array> arrays_;  // As in nest_.arrays.
  int parameters_ = 0;
};

}  // namespace

NestProgram RandomNest(uint64_t seed) { return NestWriter(seed).Write(); }

}  // namespace lamina::testing
