// The `cire-mode` grammar. Whitespace around a pass is ignored.
//
//   mode     = pass ("," pass)*
//   pass     = selector [":" (kind | number)] | preset [":" number]
//   selector = entry ("|" entry)*
//   entry    = (("x" | "y" | "z") [number])+
//   kind     = "stag" | "center" | "interp"
//   preset   = "any" | "automatic" | "1pass"
#ifndef LAMINA_SELECTORS_GRAMMAR_H_
#define LAMINA_SELECTORS_GRAMMAR_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "selectors/mode.h"

namespace lamina::selectors {

inline constexpr int kMaxModeBytes = 8192;
inline constexpr int kMaxPasses = 256;
inline constexpr int kMaxEntryAtoms = 32;
inline constexpr int kMaxNumber = 999'999;  // An order or a threshold.

// A fault is an ir::UserError whose location counts bytes from the start of
// `text`.
absl::StatusOr<Mode> ParseMode(std::string_view text);

}  // namespace lamina::selectors

#endif  // LAMINA_SELECTORS_GRAMMAR_H_
