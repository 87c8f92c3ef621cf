// The headers that cost most to parse. Nearly every source includes some, and
// absl/status/status.h alone brings in <chrono> and <format>.
#ifndef LAMINA_TOOLS_TOOLCHAIN_PRECOMPILED_H_
#define LAMINA_TOOLS_TOOLCHAIN_PRECOMPILED_H_

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <deque>
#include <filesystem>
#include <functional>
#include <iterator>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <thread>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <variant>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/functional/overload.h"
#include "absl/log/check.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

// Tests are the code that is not optimised.
#ifndef __OPTIMIZE__
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#endif

#endif  // LAMINA_TOOLS_TOOLCHAIN_PRECOMPILED_H_
