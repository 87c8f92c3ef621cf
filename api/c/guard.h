// Turns statuses and exceptions into the errors of the C interface.
#ifndef LAMINA_API_C_GUARD_H_
#define LAMINA_API_C_GUARD_H_

#include <initializer_list>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "api/c/lamina.h"

namespace lamina::api::c {

// The program that diagnostics point into.
struct Source {
  std::string_view file;
  std::string_view text;
};

// Calls `body` unless one of the caller's `pointers` is null. It never throws.
lamina_error* Guard(std::initializer_list<const void*> pointers,
                    const Source& source,
                    absl::FunctionRef<absl::Status()> body);

}  // namespace lamina::api::c

#endif  // LAMINA_API_C_GUARD_H_
