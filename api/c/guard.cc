#include "api/c/guard.h"

#include <algorithm>
#include <exception>
#include <initializer_list>
#include <memory>
#include <new>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "api/c/lamina.h"
#include "ir/diagnostic.h"

namespace lamina::api::c {
namespace {

struct OwnedError : lamina_error {
  std::string text;
};

// There may be no room to allocate one.
lamina_error no_memory = {.kind = LAMINA_ERROR_MEMORY,
                          .message = "error: out of memory"};

absl::Status Attempt(absl::FunctionRef<absl::Status()> body) {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& exception) {
    return absl::InternalError(exception.what());
  }
}

lamina_error* ToError(const absl::Status& status, const Source& source) {
  if (status.ok()) return nullptr;
  auto error = std::make_unique<OwnedError>();
  error->kind = absl::IsInvalidArgument(status)     ? LAMINA_ERROR_INPUT
                : absl::IsResourceExhausted(status) ? LAMINA_ERROR_MEMORY
                : absl::IsCancelled(status)         ? LAMINA_ERROR_CANCELLED
                                                    : LAMINA_ERROR_OTHER;
  error->text = ir::RenderDiagnostic(status, source.file, source.text);
  // The quoted line may hold one, which would hide the remedy.
  std::ranges::replace(error->text, '\0', '?');
  error->message = error->text.c_str();
  return error.release();
}

}  // namespace

lamina_error* Guard(std::initializer_list<const void*> pointers,
                    const Source& source,
                    absl::FunctionRef<absl::Status()> body) {
  try {
    const bool complete = std::ranges::count(pointers, nullptr) == 0;
    return ToError(complete ? Attempt(body)
                            : ir::UserError({}, "an argument is null",
                                            "lamina.h says which may be"),
                   source);
  } catch (const std::bad_alloc&) {
    return &no_memory;
  }
}

}  // namespace lamina::api::c

void lamina_error_free(lamina_error* error) {
  if (error == &lamina::api::c::no_memory) return;
  delete static_cast<lamina::api::c::OwnedError*>(error);
}
