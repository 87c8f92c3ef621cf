// The numbers that a run may give, and that a placed program has as constants.
// The text is read again when they change.
#ifndef LAMINA_FRONTEND_COUNTS_H_
#define LAMINA_FRONTEND_COUNTS_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace lamina::frontend {

// By the name of a list parameter. The items of `f` are `f_0`, `f_1`, ...
using Lengths = std::map<std::string, int>;

// What is left out follows the text's defaults.
struct Counts {
  Lengths lengths = {};
  std::vector<int64_t> periods = {};  // As in Parsed::periods.
};

}  // namespace lamina::frontend

#endif  // LAMINA_FRONTEND_COUNTS_H_
