// The front end: `.stencil` text to a placed program.
#ifndef LAMINA_FRONTEND_FRONTEND_H_
#define LAMINA_FRONTEND_FRONTEND_H_

#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "frontend/checks.h"
#include "frontend/counts.h"
#include "frontend/defaults.h"
#include "frontend/imports.h"
#include "ir/program.h"

namespace lamina::frontend {

struct Parsed {
  ir::Program program;
  // Those that depend on others, in an order to work them out.
  std::vector<Default> defaults;
  std::vector<Check> checks;
  std::vector<absl::Status> warnings;
  Imports imports;              // With every file that was read.
  std::vector<Period> periods;  // Those that are not constants.
  Lengths lists;                // Of the parameters that are lists.
};

// Stops at the first fault, which ir::RenderDiagnostic shows in `text`. Every
// location in the result is in `text` too: for an imported body, at its call.
absl::StatusOr<Parsed> ParseWithImports(std::string_view text, Imports imports,
                                        const Counts& counts = {});

// The same for a text with no file of its own.
// `defaults` gets those that depend on others, in an order to work them out.
absl::StatusOr<ir::Program> Parse(
    std::string_view text, std::vector<Default>* defaults = nullptr,
    std::vector<absl::Status>* warnings = nullptr);

// Sets one key of `options({...})` from the text of a flag, as in
// `--opt gpu-flip-derivs=False`.
absl::Status SetOption(std::string_view key, std::string_view value,
                       ir::Options& options);

}  // namespace lamina::frontend

#endif  // LAMINA_FRONTEND_FRONTEND_H_
