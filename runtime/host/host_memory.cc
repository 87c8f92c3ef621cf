#include "runtime/host/host_memory.h"

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

// Null unless AddressSanitizer is in the process. It does not watch mapped
// memory by itself, so it is told where each array ends.
extern "C" {
[[gnu::weak]] void __asan_poison_memory_region(const volatile void*, size_t);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void*, size_t);
}

namespace lamina::runtime {
namespace {

constexpr int64_t kHugePageBytes = 2 << 20;
// Left unused on each side. It is a multiple of every small page's size.
constexpr int64_t kMarginBytes = 64 << 10;

}  // namespace

void HostMemory::Unmap::operator()(char* mapping) const {
  if (__asan_unpoison_memory_region != nullptr) {
    __asan_unpoison_memory_region(mapping, length);
  }
  munmap(mapping, length);
}

absl::StatusOr<HostMemory> HostMemory::Allocate(int64_t bytes, int64_t offset) {
  const bool huge = bytes >= kHugePageBytes;
  const size_t length = static_cast<size_t>(bytes) + offset + 2 * kMarginBytes +
                        (huge ? kHugePageBytes : 0);
  void* mapping = bytes < 0 ? MAP_FAILED
                            : mmap(nullptr, length, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) {
    return absl::ResourceExhaustedError("the system is out of memory");
  }
  HostMemory memory;
  memory.mapping_ = {static_cast<char*>(mapping), Unmap{length}};
  char* start = memory.mapping_.get() + kMarginBytes;
  if (huge) {
    start += -reinterpret_cast<uintptr_t>(start) % kHugePageBytes;
    // Only advice: without huge pages the run is slower, but right.
    madvise(start, offset + bytes, MADV_HUGEPAGE);
  }
  memory.data_ = start + offset;
  memory.size_ = bytes;
  if (__asan_poison_memory_region != nullptr) {
    __asan_poison_memory_region(mapping, length);
    __asan_unpoison_memory_region(memory.data_, bytes);
  }
  return memory;
}

}  // namespace lamina::runtime
