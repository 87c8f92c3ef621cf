// The limits on a program. docs/language.md lists them.
#ifndef LAMINA_FRONTEND_LIMITS_H_
#define LAMINA_FRONTEND_LIMITS_H_

#include <cstdint>

namespace lamina::frontend {

inline constexpr int kMaxFileBytes = 4 << 20;
// Of brackets.
inline constexpr int kMaxNesting = 200;
// Of a syntax tree, where a sum or product of any length is one level.
inline constexpr int kMaxSyntaxHeight = 1000;
// Of an expression after `let` substitution. Passes recurse this deep.
inline constexpr int kMaxDepth = 4000;
inline constexpr int kMaxTerms = 1'000'000;
// Operations placed and checked in the whole program.
inline constexpr int64_t kMaxWork = 3'000'000;
// Operations a point in one statement, with its stencils written out.
inline constexpr int64_t kMaxExpandedOperations = 5'000'000;
// Cells from a point to the farthest sample that it reads, on one axis.
inline constexpr int kMaxReach = 512;
inline constexpr int kMaxTimeOrder = 8;
inline constexpr int kMaxDeclarations = 4096;  // Not counting `let`.
inline constexpr int kMaxStatements = 50'000;
inline constexpr int kMaxNameLength = 128;
inline constexpr int kMaxPoints = 100'000;  // Written in the program.
inline constexpr int kMaxRegionsOfAField = 16;
inline constexpr int kMaxRepeatDepth = 8;
inline constexpr int kMaxImports = 256;  // Files.
inline constexpr int kMaxArguments = 64;
inline constexpr int kMaxCallDepth = 32;
// Of the blocks and expressions that are open in all the open calls.
inline constexpr int kMaxExpansionDepth = 2000;
// Nodes and statements that calls, loops and tuples go through or make.
inline constexpr int kMaxExpansion = 2'000'000;
inline constexpr int kMaxRange = 100'000;
inline constexpr int kMaxListLength = 512;  // Of a parameter.
inline constexpr int kMaxLoops = 16;
inline constexpr int kMaxDirectives = 256;
// Of a size, a step count, or a coefficient in a subscript.
inline constexpr int64_t kMaxWhole = (int64_t{1} << 31) - 1;

}  // namespace lamina::frontend

#endif  // LAMINA_FRONTEND_LIMITS_H_
