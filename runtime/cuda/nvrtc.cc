#include "runtime/cuda/nvrtc.h"

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "ir/status_macros.h"
#include "ir/target.h"
#include "re2/re2.h"
#include "runtime/cuda/nvrtc_library.h"
#include "runtime/host/kernel_cache.h"
#include "runtime/host/system.h"

namespace lamina::runtime {
namespace {

// The first that NVRTC 13 knows.
constexpr int kOldestForVersion13 = 75;

// The assembler reports each kernel like this, and then any function it calls:
//
//   Compiling entry function 'step' for 'sm_90'
//   Function properties for step
//       0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
//   Used 32 registers, used 1 barriers, 1024 bytes smem
std::map<std::string, ir::KernelResources> ParseReport(std::string_view log) {
  static constexpr LazyRE2 kFrame = {
      R"(Function properties for (\S+)\n.*?(\d+) bytes stack frame, )"
      R"((\d+) bytes spill stores)"};
  static constexpr LazyRE2 kRegisters = {R"(Used (\d+) registers)"};
  static constexpr LazyRE2 kShared = {R"((\d+) bytes smem)"};

  std::map<std::string, ir::KernelResources> kernels;
  for (std::string_view report :
       absl::StrSplit(log, "Compiling entry function '")) {
    const std::string_view name = report.substr(0, report.find('\''));
    ir::KernelResources figures;
    if (!RE2::PartialMatch(report, *kRegisters, &figures.registers)) continue;
    RE2::PartialMatch(report, *kShared, &figures.shared_bytes);
    std::string function;
    while (function != name &&
           RE2::FindAndConsume(&report, *kFrame, &function,
                               &figures.stack_bytes, &figures.spill_bytes)) {
    }
    kernels.emplace(name, figures);
  }
  return kernels;
}

}  // namespace

absl::StatusOr<Cubin> CompileCubin(std::string_view source,
                                   int compute_capability, int driver_version) {
  LAMINA_ASSIGN_OR_RETURN(const std::string library,
                          FindNvrtc(/*prefer_12=*/driver_version < 13000 ||
                                    compute_capability < kOldestForVersion13));
  // Division and square roots are within 2 ulp; exact ones would cost registers
  // and a call.
  const std::vector<std::string> options = {
      "-std=c++17",       "-ftz=true", "-prec-div=false",
      "-prec-sqrt=false", "-lineinfo", "--ptxas-options=-v"};
  const std::string key =
      absl::StrCat(FileIdentity(library), "\nsm_", compute_capability, "\n",
                   absl::StrJoin(options, "\n"), "\n\n", source);
  // An entry is the cubin, a zero byte and the log.
  const auto build = [&](const std::string&) -> absl::StatusOr<std::string> {
    LAMINA_ASSIGN_OR_RETURN(
        const NvrtcOutput output,
        RunNvrtc(library, source, compute_capability, options));
    return output.image + '\0' + output.log;
  };
  LAMINA_ASSIGN_OR_RETURN(const CacheEntry entry,
                          FindOrBuild(key, ".cubin", build));
  const size_t end = entry.contents.rfind('\0');
  return Cubin{.image = entry.contents.substr(0, end),
               .resources = ParseReport(entry.contents.substr(end + 1)),
               .from_cache = entry.from_cache};
}

}  // namespace lamina::runtime
