#include "runtime/host/machine.h"

#include <sched.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "ir/target.h"
#include "runtime/host/system.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace lamina::runtime {
namespace {

int NativeVectorBytes() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512dq")) {
    return 64;
  }
  if (__builtin_cpu_supports("avx2")) return 32;
#endif
  return 16;
}

ir::Target DetectNativeCpu() {
  ir::Target target = {.vector_bytes = NativeVectorBytes()};
  cpu_set_t allowed;
  target.cores = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  const int64_t l2_bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
  if (l2_bytes > 0) target.l2_bytes = l2_bytes;
  // sysconf adds up all of a socket's L3 caches, of which a core uses one.
  const std::string l3 =
      ReadFile("/sys/devices/system/cpu/cpu0/cache/index3/size").value_or("");
  if (int64_t kibibytes = 0;
      absl::SimpleAtoi(l3.substr(0, l3.find('K')), &kibibytes)) {
    target.l3_bytes = kibibytes << 10;
  }
  return target;
}

std::string ReadFingerprint() {
  std::string text = absl::StrCat(NativeVectorBytes(), " ", getauxval(AT_HWCAP),
                                  " ", getauxval(AT_HWCAP2));
#ifdef __x86_64__
  // The leaves that hold the maker, the model and the instruction sets.
  constexpr std::pair<unsigned, unsigned> kLeaves[] = {
      {0, 0}, {1, 0}, {7, 0}, {7, 1}, {0x80000001, 0}};
  for (const auto& [leaf, subleaf] : kLeaves) {
    unsigned a = 0, b = 0, c = 0, d = 0;
    __get_cpuid_count(leaf, subleaf, &a, &b, &c, &d);
    if (leaf == 1) b = 0;  // It says which core this is.
    absl::StrAppend(&text, " ", absl::Hex(a), ":", absl::Hex(b), ":",
                    absl::Hex(c), ":", absl::Hex(d));
  }
#else
  text += ReadFile("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1")
              .value_or("");
#endif
  return text;
}

// The number after the word `key` in a file, or its first word with no key.
std::optional<int64_t> ReadNumber(const std::string& path,
                                  std::string_view key = "") {
  const std::vector<std::string> words = absl::StrSplit(
      ReadFile(path).value_or(""), absl::ByAnyChar(" \n"), absl::SkipEmpty());
  auto word = key.empty() ? words.begin() : std::ranges::find(words, key);
  if (!key.empty() && word != words.end()) ++word;
  int64_t number = 0;
  if (word == words.end() || !absl::SimpleAtoi(*word, &number)) {
    return std::nullopt;
  }
  return number;
}

// The names that one version of control groups uses.
struct GroupFiles {
  const char* controller;
  const char* limit;
  const char* usage;
  const char* stat_prefix;
};
constexpr GroupFiles kGroupVersions[] = {
    {"", "/memory.max", "/memory.current", ""},
    {"memory", "/memory.limit_in_bytes", "/memory.usage_in_bytes", "total_"}};

// The least of `bytes` and the room in `group` and in each group above it.
int64_t LimitByGroup(int64_t bytes, const std::string& root,
                     const GroupFiles& files, std::string_view group) {
  while (true) {
    const std::string folder =
        absl::StrCat(root, "/sys/fs/cgroup/", files.controller, group);
    if (const auto limit = ReadNumber(folder + files.limit)) {
      int64_t used = ReadNumber(folder + files.usage).value_or(0);
      // Cached files count as used, but make way.
      for (const char* cached : {"active_file", "inactive_file"}) {
        used -= ReadNumber(folder + "/memory.stat",
                           absl::StrCat(files.stat_prefix, cached))
                    .value_or(0);
      }
      bytes = std::min(bytes, *limit - std::clamp<int64_t>(used, 0, *limit));
    }
    if (!group.starts_with('/')) return bytes;
    group = group.substr(0, group.rfind('/'));
  }
}

}  // namespace

ir::Target DetectCpu() {
  // Once only: OpenMP may later bind this thread to a single core.
  static const ir::Target native = DetectNativeCpu();
  ir::Target target = native;
  const std::string width = EnvironmentVariable("LAMINA_VECTOR_BYTES");
  if (width == "16" || width == "32" || width == "64") {
    target.vector_bytes = std::stoi(width);
  }
  return target;
}

const std::string& CpuFingerprint() {
  static const std::string* const fingerprint =
      new std::string(ReadFingerprint());
  return *fingerprint;
}

int64_t AvailableMemoryBytes(const std::string& root) {
  const auto kibibytes = ReadNumber(root + "/proc/meminfo", "MemAvailable:");
  int64_t bytes = kibibytes ? *kibibytes * 1024
                            : sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  const std::string groups = ReadFile(root + "/proc/self/cgroup").value_or("");
  for (std::string_view line : absl::StrSplit(groups, '\n')) {
    const std::vector<std::string_view> fields =
        absl::StrSplit(line, absl::MaxSplits(':', 2));
    for (const GroupFiles& files : kGroupVersions) {
      if (fields.size() == 3 && fields[1] == files.controller) {
        bytes = LimitByGroup(bytes, root, files, fields[2]);
      }
    }
  }
  return bytes;
}

}  // namespace lamina::runtime
