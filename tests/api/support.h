#ifndef LAMINA_TESTS_API_SUPPORT_H_
#define LAMINA_TESTS_API_SUPPORT_H_

#include <string_view>

#include "absl/status/status.h"
#include "absl/status/status_matchers.h"
#include "gmock/gmock.h"

namespace lamina::api {

// Matches a user error whose message has every one of `parts`.
template <typename... Parts>
auto IsRefusal(const Parts&... parts) {
  return absl_testing::StatusIs(
      absl::StatusCode::kInvalidArgument,
      ::testing::AllOf(::testing::HasSubstr(parts)...));
}

inline constexpr std::string_view kWave = R"(
grid(shape=(12, 10), spacing=(1, 1), space_order=4)
time(dt=0.1, steps=6)
param v = 1
field m = 1 / v**2
field u(time_order=2) = sin(x) * cos(y)
points src(at=[(4.5, 4.25)]) = 1 + t
points rec(at=[(3, 3), (5.5, 2)])
u.forward = solve(m*u.dt2 - u.laplace, u.forward)
inject u.forward += src * dt**2 / m
sample rec = u
)";

inline constexpr std::string_view kProduct = R"(
param rows = 4
param inner = 3
array A(shape=(rows, inner), role=input)
array b(shape=(inner,), role=input)
array c(shape=(rows,), role=input_output)
nest product(i=rows, k=inner) {
  c[i] += A[i, k] * b[k]
}
)";

}  // namespace lamina::api

#endif  // LAMINA_TESTS_API_SUPPORT_H_
