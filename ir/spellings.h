// The source's names for a program's enumerators, in the enumerators' order.
#ifndef LAMINA_IR_SPELLINGS_H_
#define LAMINA_IR_SPELLINGS_H_

#include <array>
#include <string_view>

namespace lamina::ir {

inline constexpr std::array<std::string_view, 5> kOutsideNames = {
    "zero", "edge", "periodic", "odd", "even"};
inline constexpr std::array<std::string_view, 3> kReduceNames = {"sum", "min",
                                                                 "max"};
inline constexpr std::array<std::string_view, 2> kInterpolationNames = {
    "linear", "sinc"};
inline constexpr std::array<std::string_view, 4> kRoleNames = {
    "input", "const", "input_output", "temp"};
inline constexpr std::array<std::string_view, 2> kLayoutNames = {"FIRST_MAJOR",
                                                                 "LAST_MAJOR"};
inline constexpr std::array<std::string_view, 2> kTargetKindNames = {"cpu",
                                                                     "cuda"};
inline constexpr std::array<std::string_view, 4> kMarkNames = {
    "vectorize", "unroll", "parallelize", "balance"};

}  // namespace lamina::ir

#endif  // LAMINA_IR_SPELLINGS_H_
