#include "tests/end_to_end/machine_code.h"

#include <elf.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "absl/log/check.h"

namespace lamina::testing {
namespace {

// Each instruction has two words. The first starts with the operation. The
// second names the counter that it raises until its result is there, and has a
// bit for each counter that must fall to zero before it can start.
struct Instruction {
  uint64_t words[2];

  unsigned operation() const { return words[0] & 0xfff; }
  unsigned raises() const { return 1U << (words[1] >> 46 & 7); }
  unsigned waits_for() const { return words[1] >> 52 & 63; }
};
constexpr unsigned kLoadGlobal = 0x981;
constexpr unsigned kBarrier = 0xb1d;

template <typename T>
T At(std::string_view bytes, size_t place) {
  CHECK_LE(place + sizeof(T), bytes.size());
  T value;
  std::memcpy(&value, bytes.data() + place, sizeof value);
  return value;
}

std::string_view Section(std::string_view file, const std::string& name) {
  const auto header = At<Elf64_Ehdr>(file, 0);
  const auto section = [&](size_t i) {
    return At<Elf64_Shdr>(file, header.e_shoff + i * header.e_shentsize);
  };
  const size_t names = section(header.e_shstrndx).sh_offset;
  for (size_t i = 0; i < header.e_shnum; ++i) {
    if (name == &file[names + section(i).sh_name])
      return file.substr(section(i).sh_offset, section(i).sh_size);
  }
  return {};
}

}  // namespace

RoundTrips CountRoundTrips(std::string_view cubin, std::string_view kernel) {
  const std::string_view code = Section(cubin, ".text." + std::string(kernel));
  CHECK(!code.empty()) << kernel;
  RoundTrips trips;
  int* count = &trips.before_a_barrier;
  unsigned in_flight = 0;
  for (size_t place = 0; place < code.size(); place += sizeof(Instruction)) {
    const auto instruction = At<Instruction>(code, place);
    if ((instruction.waits_for() & in_flight) != 0) {
      ++*count;
      in_flight = 0;
    }
    if (instruction.operation() == kBarrier) count = &trips.after_a_barrier;
    if (instruction.operation() != kLoadGlobal) continue;
    ++trips.loads;
    in_flight |= instruction.raises();
  }
  return trips;
}

}  // namespace lamina::testing
