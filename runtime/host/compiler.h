// C++ source to a loaded library, through the host compiler and the cache.
#ifndef LAMINA_RUNTIME_HOST_COMPILER_H_
#define LAMINA_RUNTIME_HOST_COMPILER_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace lamina::runtime {

enum class Effort { kFastCode, kQuickBuild };

// It is never unloaded, so its functions need no owner.
struct Library {
  void* handle = nullptr;
  std::string path;
  bool from_cache = false;

  // Only names that start with "lamina_" are exported.
  absl::StatusOr<void*> Find(const std::string& symbol) const;
};

// The start of the host compiler's command line. Its first word is a path.
absl::StatusOr<std::vector<std::string>> FindCompiler();

// The flags that generated code is built with.
std::vector<std::string> CompilerFlags(Effort effort);

// The compiler is CXX, else c++, g++ or clang++, else LAMINA_ZIG, else the one
// that built Lamina. `extra_flags` follow CompilerFlags, and LAMINA_CXXFLAGS
// follows them. A missing or unusable compiler is a user error. A cached
// library starts no process.
absl::StatusOr<Library> CompileLibrary(
    std::string_view source, Effort effort,
    const std::vector<std::string>& extra_flags = {});

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_HOST_COMPILER_H_
