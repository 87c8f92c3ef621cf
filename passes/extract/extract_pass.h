// One extraction pass: moves selected stencils, or sums of them, out of a
// cluster's consumer and into temporaries.
//
//   out = c*(u.dx + v.dy).dz   --- x|y --->   r0 = u.dx + v.dy;  out = c*r0.dz
#ifndef LAMINA_PASSES_EXTRACT_EXTRACT_PASS_H_
#define LAMINA_PASSES_EXTRACT_EXTRACT_PASS_H_

#include <optional>
#include <string>
#include <vector>

#include "ir/cluster.h"
#include "ir/name_supply.h"
#include "ir/program.h"
#include "passes/extract/choose.h"
#include "passes/extract/context.h"
#include "selectors/mode.h"

namespace lamina::passes {

struct ExtractionRequest {
  // Absent: the innermost stencils of every axis, order and kind.
  std::optional<selectors::Selector> selector = {};
  Goal goal = Goal::kEveryStencil;
  // Take only the costliest candidates, up to this share of their work.
  std::optional<double> share = {};
};

struct Extraction {
  std::vector<ir::Temporary> temporaries = {};  // None reads another.
  std::vector<ir::Equation> consumer = {};      // Unchanged if there are none.
  std::vector<std::string> notes = {};
};

Extraction Extract(const std::vector<ir::Equation>& consumer,
                   const ExtractionRequest& request,
                   const ExtractionContext& context, ir::NameSupply& names);

}  // namespace lamina::passes

#endif  // LAMINA_PASSES_EXTRACT_EXTRACT_PASS_H_
