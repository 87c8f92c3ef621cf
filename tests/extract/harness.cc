#include "tests/extract/harness.h"

#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gtest/gtest.h"
#include "ir/cluster.h"
#include "ir/print.h"
#include "ir/program.h"
#include "passes/extract/extract_program.h"
#include "passes/extract/form_clusters.h"
#include "tests/extract/evaluate.h"
#include "tests/support/parse.h"

namespace lamina::testing {
namespace {

void ExpectSameValues(const Extracted& extracted) {
  const std::vector<ir::ClusteredStatement> originals =
      passes::FormClusters(extracted.program.statements);
  ASSERT_EQ(extracted.result.statements.size(), originals.size());
  for (size_t i = 0; i < originals.size(); ++i) {
    const auto* original = std::get_if<ir::Cluster>(&originals[i]);
    if (original == nullptr) continue;
    const std::vector<double> expected = EvaluateAtAPoint(*original);
    const std::vector<double> actual =
        EvaluateAtAPoint(extracted.cluster(static_cast<int>(i)));
    ASSERT_EQ(actual.size(), expected.size());
    for (size_t j = 0; j < expected.size(); ++j) {
      EXPECT_NEAR(actual[j], expected[j], 1e-9 * (1 + std::abs(expected[j])));
    }
  }
}

}  // namespace

std::string WithDeclarations(std::string_view statements) {
  return absl::StrCat(
      "grid(shape=(32, 32, 32), space_order=8)\n"
      "param k = 3\n"
      "field u, v, w, p, q, a, b, c, out, other\n"
      "field sx(staggered=x)\n"
      "field sxy(staggered=(x, y))\n"
      "field sxz(staggered=(x, z))\n",
      statements, "\n");
}

const ir::Cluster& Extracted::cluster(int statement) const {
  return std::get<ir::Cluster>(result.statements.at(statement));
}

std::string Extracted::Text(int cluster) const {
  const passes::ClusterReport& report = result.clusters.at(cluster);
  std::string text;
  for (const passes::PassReport& pass : report.passes) {
    std::vector<std::string> lines;
    lines.reserve(pass.temporaries.size());
    for (const auto& [name, value] : pass.temporaries) {
      lines.push_back(absl::StrCat(name, " = ", ir::ToSource(value, program)));
    }
    absl::StrAppend(&text, lines.empty() ? "-" : absl::StrJoin(lines, "; "),
                    " | ");
  }
  return text +
         absl::StrJoin(ir::ToSourceLines(report.consumer, program), "; ");
}

Extracted ExtractText(std::string_view text,
                      const std::vector<std::string>& modes,
                      const Settings& settings) {
  Extracted extracted = {.program = ParseOrDie(text)};
  ir::Options& options = extracted.program.options;
  for (const std::string& mode : modes) {
    options.cire_modes.push_back({.value = mode});
  }
  options.flip_derivatives = settings.flip;
  auto result = passes::ExtractProgram(extracted.program, settings.target,
                                       settings.probe);
  EXPECT_TRUE(result.ok()) << result.status();
  if (result.ok()) extracted.result = *std::move(result);
  ExpectSameValues(extracted);
  return extracted;
}

Extracted Extract(std::string_view statements, const std::string& mode,
                  const Settings& settings) {
  return ExtractText(WithDeclarations(statements), {mode}, settings);
}

}  // namespace lamina::testing
