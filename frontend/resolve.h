// Gives an expression's names, functions and attributes their meanings.
#ifndef LAMINA_FRONTEND_RESOLVE_H_
#define LAMINA_FRONTEND_RESOLVE_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "frontend/scope.h"
#include "frontend/syntax.h"
#include "frontend/term.h"
#include "ir/location.h"

namespace lamina::frontend {

absl::StatusOr<const Term*> Resolve(const Syntax& node, Scope& scope);

// `a OPERATOR b`, for one of + - * / and **.
const Term* Arithmetic(std::string_view symbol, const Term* a, const Term* b,
                       ir::Location where, Terms& terms);

// The field under any time shifts and zero offsets; null for anything else.
const Term* NamedField(const Term& term);

}  // namespace lamina::frontend

#endif  // LAMINA_FRONTEND_RESOLVE_H_
