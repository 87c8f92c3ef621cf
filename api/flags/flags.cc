#include "api/flags/flags.h"

#include <cmath>
#include <cstddef>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "api/gradient/options.h"
#include "api/options.h"
#include "re2/re2.h"

namespace lamina::api {

std::vector<Flag> OptionFlags(Options& options) {
  // Even an empty mode goes to the grammar, which has the better message.
  const Taker add_mode = [&options](std::string_view text) {
    options.cire_modes.emplace_back(text);
    return true;
  };
  return {
      {"--target", "NAME",
       "cpu (the default), cuda, or the reference interpreter",
       IntoChoice(options.backend, kBackendNames), "cpu, cuda or reference"},
      {"--arch", "sm_XX",
       "The GPU to compile for (default: this one, or sm_90)",
       Into(options.arch), "a name such as sm_90"},
      {"--devices", "N,...",
       "The GPU to run on, or several that share a survey's shots",
       Into(options.devices), "numbers, such as 0 or 0,1,2,3"},
      {"--dtype", "TYPE", "float32 or float64", Into(options.dtype),
       "float32 or float64"},
      {"--cire-mode", "MODE",
       "Replaces the program's; repeat it to give each cluster its own",
       add_mode},
  };
}

std::vector<Flag> GradientFlags(GradientOptions& options) {
  const Taker take_size = [&options](std::string_view text) {
    static const RE2* const size = new RE2(
        R"(\s*([0-9.]+(?:[eE]\+?[0-9]+)?)\s*(?i:([kmgt]?)(?:i?b)?)\s*)");
    std::string number, unit;
    double count = 0;
    if (!RE2::FullMatch(text, *size, &number, &unit) || !Parse(number, count))
      return false;
    const size_t power =
        unit.empty()
            ? 0
            : 1 + std::string_view("kmgt").find(absl::ascii_tolower(unit[0]));
    options.memory = std::ldexp(count, 10 * static_cast<int>(power));
    return true;
  };
  return {{"--memory", "SIZE",
           "A bound on the whole process (default: most of what is free)",
           take_size, "a size, such as 512M or 8G"},
          {"--scratch", "DIR",
           "A folder where the tape may go, if it does not fit in memory",
           Into(options.scratch), "a folder"},
          {"--every", "K", "Approximate: add up gradients at every K-th step",
           Into(options.every), "a whole number"},
          {"--tape-bits", "16|8", "Approximate: tape block-scaled integers",
           Into(options.tape_bits), "16 or 8"}};
}

}  // namespace lamina::api
