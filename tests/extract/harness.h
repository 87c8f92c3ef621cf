#ifndef LAMINA_TESTS_EXTRACT_HARNESS_H_
#define LAMINA_TESTS_EXTRACT_HARNESS_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/cluster.h"
#include "ir/program.h"
#include "ir/target.h"
#include "passes/extract/extract_program.h"

namespace lamina::testing {

inline constexpr ir::Target kCpu = {};
inline constexpr ir::Target kGpu = {.kind = ir::TargetKind::kCuda};

// Statements, after an eighth-order grid, the plain fields `u v w p q a b c out
// other`, `sx sxy sxz` staggered as they are named, and a parameter `k`.
std::string WithDeclarations(std::string_view statements);

struct Settings {
  ir::Target target = kCpu;
  std::optional<bool> flip = {};
  passes::RegisterProbe probe = {};
};

struct Extracted {
  ir::Program program;
  passes::ExtractedProgram result;

  const ir::Cluster& cluster(int statement = 0) const;
  const passes::ClusterReport& report() const { return result.clusters.at(0); }
  const std::vector<std::string>& notes(int pass = 0) const {
    return report().passes.at(pass).notes;
  }
  // Passes end in " | ", and the consumer follows: "r0 = u.dx | out = r0".
  std::string Text(int cluster = 0) const;
};

// Extracts a whole program, and fails the test if any value changes.
Extracted ExtractText(std::string_view text,
                      const std::vector<std::string>& modes,
                      const Settings& settings = {});

// The same for statements alone under one mode.
Extracted Extract(std::string_view statements, const std::string& mode,
                  const Settings& settings = {});

}  // namespace lamina::testing

#endif  // LAMINA_TESTS_EXTRACT_HARNESS_H_
