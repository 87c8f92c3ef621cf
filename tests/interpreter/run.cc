#include "tests/interpreter/run.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/log/check.h"
#include "absl/status/status.h"
#include "ir/analysis/evaluate.h"
#include "ir/bindings.h"
#include "ir/program.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/lamina_abi.h"
#include "runtime/simulation.h"
#include "tests/support/parse.h"

namespace lamina::runtime {
namespace {

std::span<double> Elements(const lamina_buffer& buffer) {
  CHECK_EQ(buffer.element_bytes, 8);
  size_t count = 1;
  for (int axis = buffer.rank - 1; axis >= 0; --axis) {
    CHECK_EQ(buffer.stride[axis], count);
    count *= buffer.extent[axis];
  }
  return {static_cast<double*>(buffer.data), count};
}

}  // namespace

std::vector<std::string> Names(const ir::Program& program) {
  std::vector<std::string> names;
  const auto add = [&names](const auto& declarations) {
    for (const auto& declaration : declarations)
      names.push_back(declaration.name);
  };
  add(program.fields);
  add(program.points);
  add(program.arrays);
  return names;
}

std::unique_ptr<Simulation> Start(const ir::Program& program,
                                  const ir::Bindings& bindings) {
  auto simulation = Interpret(program, bindings);
  CHECK_OK(simulation.status());
  for (const std::string& name : Names(program)) {
    CHECK_OK((*simulation)->FillDefault(name));
  }
  CHECK_OK((*simulation)->Prepare());
  return *std::move(simulation);
}

Values Get(Simulation& simulation, const std::string& name, int level) {
  Values values;
  CHECK_OK(simulation.Read(name, level, [&](const lamina_buffer& buffer) {
    const std::span<double> elements = Elements(buffer);
    values.assign(elements.begin(), elements.end());
    return absl::OkStatus();
  }));
  return values;
}

void Set(Simulation& simulation, const std::string& name, int level,
         const Values& values) {
  CHECK_OK(simulation.Write(name, level, [&](const lamina_buffer& buffer) {
    CHECK_EQ(Elements(buffer).size(), values.size());
    std::ranges::copy(values, Elements(buffer).begin());
    return absl::OkStatus();
  }));
}

Values Result(const std::string& text, const std::string& name, int level) {
  const ir::Program program = testing::ParseOrDie(text);
  const auto simulation = Start(program, ir::DefaultBindings(program));
  CHECK_OK(simulation->Advance(0, program.steps));
  return Get(*simulation, name, level);
}

}  // namespace lamina::runtime
