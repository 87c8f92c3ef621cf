#include "runtime/host/compiler.h"

#include <dlfcn.h>

#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "ir/diagnostic.h"
#include "ir/status_macros.h"
#include "runtime/host/kernel_cache.h"
#include "runtime/host/machine.h"
#include "runtime/host/system.h"
#include "toolkit_location.h"

namespace lamina::runtime {
namespace {

using Words = std::vector<std::string>;

// Only these are exported. Any other symbol could be bound to one of the same
// name in the C library, or in a program that was loaded earlier.
constexpr std::string_view kExports = "{ global: lamina_*; local: *; };\n";
constexpr std::string_view kInstallRemedy =
    "install g++ or pip's lamina-stencil[compiler], or set CXX to a C++17 "
    "compiler; --target reference needs no compiler";
// The Python package sets it, if the `ziglang` wheel is installed.
constexpr const char* kZigVariable = "LAMINA_ZIG";

Words WordsOf(const char* variable) {
  return absl::StrSplit(EnvironmentVariable(variable), absl::ByAnyChar(" \t"),
                        absl::SkipEmpty());
}

void Append(const Words& more, Words& words) {
  words.insert(words.end(), more.begin(), more.end());
}

// Changes with the compiler's version, and needs no process to find out. Any
// word may be the compiler, as in "ccache g++", and a wrapper called g++ runs
// the next g++ on PATH, so all of those files count.
std::string CompilerIdentity(const Words& compiler) {
  std::string identity;
  for (const std::string& word : compiler) {
    absl::StrAppend(&identity, FileIdentity(word), "\n");
    for (const std::string& path :
         FindExecutables(word.substr(word.rfind('/') + 1))) {
      absl::StrAppend(&identity, FileIdentity(path), "\n");
    }
  }
  return identity;
}

// Gives the bytes of the library.
absl::StatusOr<std::string> RunCompiler(Words command, std::string_view source,
                                        const std::string& scratch) {
  const std::string input = scratch + "/program.cc";
  const std::string output = scratch + "/program.so";
  const std::string exports = scratch + "/exports.map";
  absl::Status written = WriteFile(input, source);
  written.Update(WriteFile(exports, kExports));
  if (!written.ok()) return CacheError(written.message());
  std::remove(output.c_str());
  Append({"-Xlinker", "--version-script=" + exports, input, "-o", output},
         command);
  Words variables;
  if (command[0] == EnvironmentVariable(kZigVariable)) {
    // Zig would keep a second copy of every library, under HOME.
    variables = {"ZIG_GLOBAL_CACHE_DIR=" + scratch + "/zig",
                 "ZIG_LOCAL_CACHE_DIR=" + scratch + "/zig"};
  }
  LAMINA_RETURN_IF_ERROR(RunProcess(command, scratch, variables));
  std::optional<std::string> library = ReadFile(output);
  if (!library || library->empty()) {
    return absl::UnknownError(command[0] + " wrote no library");
  }
  return *std::move(library);
}

// Tells a fault in the user's tools from one in the generated code.
absl::Status Diagnose(const absl::Status& failure, const Words& command,
                      const std::string& scratch) {
  if (absl::IsInvalidArgument(failure) || absl::IsCancelled(failure))
    return failure;
  constexpr std::string_view kProbe =
      "#if __GNUC__ < 8 && !__clang__\n#error lamina_old_compiler\n#endif\n"
      "#include <stdint.h>\n";
  const absl::Status trivial = RunCompiler(command, kProbe, scratch).status();
  if (absl::StrContains(trivial.message(), "lamina_old_compiler")) {
    return ir::UserError({},
                         absl::StrCat("the C++ compiler '", command[0],
                                      "' is too old for this program"),
                         "set CXX to GCC 8 or later, or to Clang");
  }
  if (trivial.ok()) {
    return absl::InternalError(absl::StrCat(
        "the generated code did not compile: ", failure.message()));
  }
  return ir::UserError(
      {}, absl::StrCat("the C++ compiler does not work: ", trivial.message()),
      absl::StrCat("check CXX and LAMINA_CXXFLAGS, or ", kInstallRemedy));
}

}  // namespace

absl::StatusOr<Words> FindCompiler() {
  const std::string whole = EnvironmentVariable("CXX");
  // A path may hold spaces.
  Words command =
      FindExecutables(whole).empty() ? WordsOf("CXX") : Words{whole};
  if (!command.empty()) {
    const Words found = FindExecutables(command[0]);
    if (found.empty()) {
      return ir::UserError(
          {},
          absl::StrCat("the C++ compiler '", command[0],
                       "', named by CXX, does not exist or cannot be run"),
          "set CXX to a C++17 compiler, or unset it");
    }
    command[0] = found[0];
    return command;
  }
  for (const char* name : {"c++", "g++", "clang++"}) {
    const Words found = FindExecutables(name);
    if (!found.empty()) return Words{found[0]};
  }
  // With no libraries, Zig need not build its own, and `exp` is the process's.
  const Words zig = FindExecutables(EnvironmentVariable(kZigVariable));
  if (!zig.empty()) return Words{zig[0], "cc", "-nostdlib", "-g0"};
  const Words builder = FindExecutables(LAMINA_BUILD_CXX);
  if (!builder.empty()) return Words{builder[0]};
  return ir::UserError(
      {}, "no C++ compiler was found: PATH has no c++, g++ or clang++",
      kInstallRemedy);
}

absl::StatusOr<void*> Library::Find(const std::string& symbol) const {
  void* address = dlsym(handle, symbol.c_str());
  if (address != nullptr) return address;
  return absl::InternalError(
      absl::StrCat("the generated code does not define ", symbol));
}

std::vector<std::string> CompilerFlags(Effort effort) {
#ifdef __x86_64__
  constexpr const char* kNativeFlag = "-march=native";
#else
  constexpr const char* kNativeFlag = "-mcpu=native";
#endif
  // No -ffast-math: it would hide NaNs, and change the caller's rounding.
  return {effort == Effort::kFastCode ? "-O2" : "-O1",
          kNativeFlag,
          "-ffp-contract=fast",
          "-fno-math-errno",
          "-fno-trapping-math",

          "-std=c++17",
          "-fno-exceptions",
          "-fno-rtti",
          "-fno-strict-aliasing",
          "-fno-semantic-interposition",
          "-fPIC",
          "-shared",
          "-pipe",
          "-Wl,--as-needed"};
}

absl::StatusOr<Library> CompileLibrary(
    std::string_view source, Effort effort,
    const std::vector<std::string>& extra_flags) {
  LAMINA_ASSIGN_OR_RETURN(Words command, FindCompiler());
  const std::string identity = CompilerIdentity(command);
  Append(CompilerFlags(effort), command);
  Append(extra_flags, command);
  Append(WordsOf("LAMINA_CXXFLAGS"), command);
  const std::string key =
      absl::StrCat(identity, CpuFingerprint(), "\n", kExports,
                   absl::StrJoin(command, "\n"), "\n\n", source);
  const auto build =
      [&](const std::string& scratch) -> absl::StatusOr<std::string> {
    absl::StatusOr<std::string> library = RunCompiler(command, source, scratch);
    if (library.ok()) return library;
    return Diagnose(library.status(), command, scratch);
  };
  LAMINA_ASSIGN_OR_RETURN(const CacheEntry entry,
                          FindOrBuild(key, ".so", build));
  const absl::StatusOr<void*> handle =
      LoadLibrary(entry, RTLD_NOW | RTLD_LOCAL);
  if (!handle.ok()) {
    return absl::FailedPreconditionError(absl::StrCat(
        "cannot load the compiled program: ", handle.status().message(),
        "\nnote: the compiler's own libraries must be on the loader's path"));
  }
  return Library{*handle, entry.path, entry.from_cache};
}

}  // namespace lamina::runtime
