#include <cmath>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

#include "gtest/gtest.h"
#include "io/npy.h"
#include "ir/analysis/evaluate.h"
#include "ir/bindings.h"
#include "ir/program.h"
#include "tests/interpreter/run.h"
#include "tests/support/parse.h"

namespace lamina::runtime {
namespace {

double RelativeError(const Values& actual, const Values& expected) {
  double error = 0;
  double size = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    error += std::pow(actual.at(i) - expected[i], 2);
    size += std::pow(expected[i], 2);
  }
  return std::sqrt(error / size);
}

class ReferenceCase : public ::testing::TestWithParam<std::string> {
 protected:
  static std::string Path(const std::string& file) {
    return "tests/reference_cases/" + GetParam() + "/" + file;
  }
  // Empty if the case has no such file.
  static Values Load(const std::string& stem) {
    const std::string path = Path(stem + ".npy");
    return std::filesystem::exists(path) ? io::ReadNpy(path).value().values
                                         : Values{};
  }
};

TEST_P(ReferenceCase, AgreesWithDevito) {
  std::ifstream file(Path("program.stencil"));
  const ir::Program program = testing::ParseOrDie(
      std::string(std::istreambuf_iterator<char>(file), {}));
  ir::Bindings bindings = ir::DefaultBindings(program);
  for (size_t i = 0; i < program.points.size(); ++i) {
    bindings.coordinates[i] = Load("in_" + program.points[i].name + "_coords");
  }
  const auto simulation = Start(program, bindings);
  for (const std::string& name : Names(program)) {
    const Values now = Load("in_" + name);
    const Values before = Load("in_" + name + "_prev");
    if (!now.empty()) Set(*simulation, name, 0, now);
    if (!before.empty()) Set(*simulation, name, -1, before);
  }
  ASSERT_TRUE(simulation->Advance(0, bindings.steps).ok());
  int outputs = 0;
  for (const std::string& name : Names(program)) {
    const Values expected = Load("out_" + name);
    if (expected.empty()) continue;
    EXPECT_LE(RelativeError(Get(*simulation, name), expected), 1e-7) << name;
    ++outputs;
  }
  EXPECT_GT(outputs, 0);
}

INSTANTIATE_TEST_SUITE_P(All, ReferenceCase,
                         ::testing::Values("acoustic_iso", "diffusion_2d",
                                           "elastic_staggered", "nest_izdydx",
                                           "tti_centered", "tti_self_adjoint"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace lamina::runtime
