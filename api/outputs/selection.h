// Works out which part of a variable a file holds, and in what type.
//
//   field us(save=4) of shape (250, 101, 61), region target(x=(40, 60))
//   --out-steps us=200:800 --out-region us=target --out-bits us=16
//   ---> the box from (50, 40, 0) of shape (150, 20, 61), in float16
#ifndef LAMINA_API_OUTPUTS_SELECTION_H_
#define LAMINA_API_OUTPUTS_SELECTION_H_

#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "api/job.h"
#include "api/names.h"
#include "api/outputs/economies.h"
#include "io/array.h"
#include "io/file_options.h"
#include "ir/program.h"
#include "ir/scalar_type.h"

namespace lamina::api {

struct Selection {
  io::Box box;          // Within the output that no economy has cut.
  ir::ScalarType type;  // Of the file's values, unless it is SEG-Y or SU.
};

// Below this, denormal numbers of the type have fewer than 8 bits.
double LeastPrecise(ir::ScalarType type);

// Refuses an economy that applies to none of `requests`, which are names and
// paths, or whose value is wrong whatever the sizes.
absl::Status CheckEconomies(
    const Economies& economies,
    const std::vector<std::pair<std::string, std::string>>& requests,
    const ir::Program& program);

// `economies` have passed CheckEconomies, and `whole` is the variable's shape
// without them. It refuses a selection that is empty, or that would replace the
// variable's input with a part of it.
absl::StatusOr<Selection> Select(const Economies& economies,
                                 const Variable& variable,
                                 const std::string& path, io::Indices whole,
                                 const ir::Program& program, const Job& job,
                                 const io::FormatChoice& choice = {});

}  // namespace lamina::api

#endif  // LAMINA_API_OUTPUTS_SELECTION_H_
