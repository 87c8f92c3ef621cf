#include "runtime/cuda/nvrtc_library.h"

#include <dlfcn.h>
#include <link.h>
#include <nvrtc.h>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "ir/diagnostic.h"
#include "ir/status_macros.h"
#include "runtime/host/system.h"
#include "toolkit_location.h"

namespace lamina::runtime {
namespace {

namespace fs = std::filesystem;

constexpr int kShownLogBytes = 4000;

#define LAMINA_NVRTC_FUNCTIONS(X) \
  X(nvrtcCompileProgram)          \
  X(nvrtcCreateProgram)           \
  X(nvrtcDestroyProgram)          \
  X(nvrtcGetCUBIN)                \
  X(nvrtcGetCUBINSize)            \
  X(nvrtcGetErrorString)          \
  X(nvrtcGetNumSupportedArchs)    \
  X(nvrtcGetPTX)                  \
  X(nvrtcGetPTXSize)              \
  X(nvrtcGetProgramLog)           \
  X(nvrtcGetProgramLogSize)       \
  X(nvrtcGetSupportedArchs)       \
  X(nvrtcVersion)

struct Nvrtc {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member.
#define LAMINA_DECLARE(name) decltype(&::name) name = nullptr;
  LAMINA_NVRTC_FUNCTIONS(LAMINA_DECLARE)
#undef LAMINA_DECLARE

  absl::Status Check(nvrtcResult result) const {
    if (result == NVRTC_SUCCESS) return absl::OkStatus();
    return absl::InternalError(
        absl::StrCat("NVRTC failed: ", nvrtcGetErrorString(result)));
  }
};

absl::Status Missing(std::string_view cause) {
  return ir::UserError(
      {}, absl::StrCat("cannot load NVRTC, the CUDA compiler: ", cause),
      "install the CUDA Toolkit 12 or 13 and set CUDA_HOME, or set "
      "LAMINA_NVRTC to the path of libnvrtc.so; --target cpu needs neither");
}

// NVRTC asks the loader for its builtins by name, and does not look beside
// itself. If none is there, the loader may still find one.
void LoadBuiltins(const std::string& library) {
  std::error_code error;
  const fs::path folder = fs::canonical(library, error).parent_path();
  for (fs::directory_iterator item(folder, error), end; item != end;
       item.increment(error)) {
    if (item->path().filename().string().starts_with("libnvrtc-builtins.so.")) {
      dlopen(item->path().c_str(), RTLD_NOW | RTLD_LOCAL);
    }
  }
}

absl::StatusOr<Nvrtc> Load(const std::string& library) {
  LoadBuiltins(library);
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) return Missing(dlerror());
  Nvrtc nvrtc;
#define LAMINA_RESOLVE(name)                                                 \
  nvrtc.name = reinterpret_cast<decltype(nvrtc.name)>(dlsym(handle, #name)); \
  if (nvrtc.name == nullptr) return Missing(library + " has no " #name);
  LAMINA_NVRTC_FUNCTIONS(LAMINA_RESOLVE)
#undef LAMINA_RESOLVE
  return nvrtc;
}

// The newest that NVRTC knows, of those that are no newer than the GPU.
absl::StatusOr<int> ChooseArchitecture(const Nvrtc& nvrtc,
                                       int compute_capability) {
  int count = 0;
  LAMINA_RETURN_IF_ERROR(nvrtc.Check(nvrtc.nvrtcGetNumSupportedArchs(&count)));
  std::vector<int> known(count);
  LAMINA_RETURN_IF_ERROR(
      nvrtc.Check(nvrtc.nvrtcGetSupportedArchs(known.data())));
  // They are listed from the oldest to the newest.
  const auto newer = std::ranges::upper_bound(known, compute_capability);
  if (newer != known.begin()) return newer[-1];
  return ir::UserError(
      {}, absl::StrCat("this NVRTC cannot compile for sm_", compute_capability),
      absl::StrCat("it takes --arch sm_", absl::StrJoin(known, ", sm_"),
                   "; for another, set LAMINA_NVRTC to the libnvrtc.so of a "
                   "CUDA Toolkit that knows it (version 12 for older GPUs)"));
}

// The first of `names` in each place in turn; empty if there is none.
std::string Search(const std::vector<std::string>& names) {
  std::vector<std::string> folders = {LAMINA_CUDA_LIBRARY_DIR};
  for (const std::string& toolkit :
       {EnvironmentVariable("CUDA_HOME"), EnvironmentVariable("CUDA_PATH"),
        std::string("/usr/local/cuda")}) {
    if (toolkit.empty()) continue;
    folders.push_back(toolkit + "/lib64");
    folders.push_back(toolkit + "/lib");
  }
  for (const std::string& folder : folders) {
    for (const std::string& name : names) {
      std::string path = absl::StrCat(folder, "/", name);
      if (!FileIdentity(path).empty()) return path;
    }
  }
  for (const std::string& name : names) {
    void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
    link_map* loaded = nullptr;
    if (handle != nullptr &&
        dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) == 0) {
      return loaded->l_name;
    }
  }
  return "";
}

}  // namespace

absl::StatusOr<std::string> FindNvrtc(bool prefer_12) {
  std::string path = EnvironmentVariable("LAMINA_NVRTC");
  if (!path.empty()) {
    std::error_code error;
    const fs::path resolved = fs::canonical(path, error);
    if (!error) return resolved.string();
    return Missing(absl::StrCat(path, ": ", error.message()));
  }
  if (prefer_12) path = Search({"libnvrtc.so.12"});
  if (path.empty()) path = Search({"libnvrtc.so.13", "libnvrtc.so.12"});
  if (path.empty()) return Missing("no libnvrtc.so.13 or .12 was found");
  return path;
}

absl::StatusOr<NvrtcOutput> RunNvrtc(const std::string& library,
                                     std::string_view source,
                                     int compute_capability,
                                     std::vector<std::string> options) {
  LAMINA_ASSIGN_OR_RETURN(const Nvrtc nvrtc, Load(library));
  LAMINA_ASSIGN_OR_RETURN(const int architecture,
                          ChooseArchitecture(nvrtc, compute_capability));
  options.push_back(absl::StrCat("-arch=sm_", architecture));
  std::pair<int, int> version;
  LAMINA_RETURN_IF_ERROR(
      nvrtc.Check(nvrtc.nvrtcVersion(&version.first, &version.second)));
  // Where there is a driver, a hit in NVRTC's own cache skips the assembler,
  // whose report is needed.
  if (version >= std::pair(12, 9)) options.emplace_back("--no-cache");
  std::vector<const char*> words;
  words.reserve(options.size());
  for (const std::string& option : options) words.push_back(option.c_str());

  nvrtcProgram program = nullptr;
  LAMINA_RETURN_IF_ERROR(nvrtc.Check(
      nvrtc.nvrtcCreateProgram(&program, std::string(source).c_str(),
                               "kernels.cu", 0, nullptr, nullptr)));
  const absl::Cleanup destroy = [&] { nvrtc.nvrtcDestroyProgram(&program); };
  const nvrtcResult result = nvrtc.nvrtcCompileProgram(
      program, static_cast<int>(words.size()), words.data());

  NvrtcOutput output;
  size_t size = 0;
  LAMINA_RETURN_IF_ERROR(
      nvrtc.Check(nvrtc.nvrtcGetProgramLogSize(program, &size)));
  output.log.resize(size);
  LAMINA_RETURN_IF_ERROR(
      nvrtc.Check(nvrtc.nvrtcGetProgramLog(program, output.log.data())));
  std::erase(output.log, '\0');
  if (result == NVRTC_ERROR_BUILTIN_OPERATION_FAILURE) {
    return Missing(output.log);
  }
  if (result != NVRTC_SUCCESS) {
    return absl::InternalError(
        absl::StrCat("the generated CUDA code did not compile: ",
                     nvrtc.nvrtcGetErrorString(result), "\n",
                     output.log.substr(0, kShownLogBytes)));
  }
  const bool is_known = architecture == compute_capability;
  LAMINA_RETURN_IF_ERROR(
      nvrtc.Check((is_known ? nvrtc.nvrtcGetCUBINSize : nvrtc.nvrtcGetPTXSize)(
          program, &size)));
  output.image.resize(size);
  LAMINA_RETURN_IF_ERROR(
      nvrtc.Check((is_known ? nvrtc.nvrtcGetCUBIN : nvrtc.nvrtcGetPTX)(
          program, output.image.data())));
  return output;
}

}  // namespace lamina::runtime
