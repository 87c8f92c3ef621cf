// The flags that take a value, apart from the parser that finds them.
#ifndef LAMINA_DRIVER_FLAGS_H_
#define LAMINA_DRIVER_FLAGS_H_

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "driver/request.h"

namespace lamina::driver {

struct Flag {
  std::string name;
  std::string placeholder;
  std::string help;
  // Is called at each use. False if the value is not of the form `expected`.
  std::function<bool(std::string_view value)> take;
  std::string expected = {};
};

// Each list stores into `request`, which must outlive it.
std::vector<Flag> CompilerFlags(Request& request);
std::vector<Flag> SettingFlags(Request& request);
std::vector<Flag> PlotFlags(Request& request);
Flag BudgetFlag(Request& request);
std::vector<Flag> InputFlags(Request& request);
std::vector<Flag> OutputFlags(Request& request);

}  // namespace lamina::driver

#endif  // LAMINA_DRIVER_FLAGS_H_
