#include "tests/support/parse.h"

#include <string_view>
#include <utility>

#include "absl/log/check.h"
#include "absl/status/statusor.h"
#include "frontend/frontend.h"
#include "ir/diagnostic.h"
#include "ir/program.h"
#include "ir/verify.h"

namespace lamina::testing {

ir::Program ParseOrDie(std::string_view text) {
  absl::StatusOr<ir::Program> program = frontend::Parse(text);
  CHECK(program.ok()) << ir::RenderDiagnostic(program.status(), "test.stencil",
                                              text);
  CHECK_OK(ir::Verify(*program));
  return *std::move(program);
}

}  // namespace lamina::testing
