// The compiler, from a placed program to statements.
#ifndef LAMINA_PASSES_PIPELINE_H_
#define LAMINA_PASSES_PIPELINE_H_

#include <array>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "ir/module.h"
#include "ir/program.h"
#include "ir/target.h"
#include "passes/extract/extract_program.h"

namespace lamina::passes {

// The points after which the program can be dumped, in order.
inline constexpr std::array<std::string_view, 5> kPassNames = {
    "place", "extract", "stages", "plan", "lower"};

struct Hooks {
  // The CUDA assembler's figures for each of a module's functions. Only modes
  // with a register threshold call it. Empty for a CPU.
  std::function<absl::StatusOr<std::vector<ir::KernelResources>>(
      const ir::Module&)>
      assemble = {};
  // Gets the program as text after each pass in `dump_after`.
  std::vector<std::string> dump_after = {};
  std::function<void(std::string_view pass, const std::string& text)> dump = {};
};

struct Compilation {
  std::vector<ClusterReport> clusters;
  ir::Module module;
  std::vector<absl::Status> warnings;  // Made by ir::UserError.
};

// The result depends on the shape that `program` declares, which guides the
// default plans, and serves any shape.
absl::StatusOr<Compilation> Compile(const ir::Program& program,
                                    const ir::Target& target,
                                    const Hooks& hooks = {});

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_PIPELINE_H_
