#include "passes/schedule/default_skew.h"
namespace lamina::passes {
std::optional<ir::Skew> DefaultSkew(const ir::Program&,
                                    const ir::StagedProgram&,
                                    const ir::Target&) {
  return {};
}
}  // namespace lamina::passes
