// Everything that one run takes, checked against the program.
#ifndef LAMINA_API_JOB_H_
#define LAMINA_API_JOB_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "api/input.h"
#include "api/names.h"
#include "api/options.h"
#include "api/program.h"
#include "frontend/defaults.h"
#include "ir/bindings.h"
#include "ir/program.h"

namespace lamina::api {

struct BoundInput {
  Variable variable;
  Input input;
};

struct Job {
  ir::Bindings bindings = {};
  int threads = 1;
  std::vector<BoundInput> inputs = {};
  bool keep_pad = false;
  std::map<std::string, double> intervals = {};  // Of resampled point sets.
  std::vector<int> topology = {};
  int64_t later_rows = 0;  // Of `bindings.steps`, those past the steps to run.
  // Of the inputs that were resampled, before that.
  std::map<std::string, std::vector<int64_t>> given_shapes = {};
  // The program's defaults that no setting replaced.
  std::vector<frontend::Default> followed = {};
  bool check_finite = true;

  int64_t end_step() const { return bindings.steps - later_rows; }

  // The interval of the variable's inputs and outputs, if that is not `dt`.
  std::optional<double> IntervalOf(const Variable& variable) const;
  // The input for exactly this variable and level, or null.
  const Input* InputFor(const Variable& variable) const;
};

// The shape of the variable's output, if the run takes all its steps.
std::vector<int64_t> OutputShape(const Variable& variable,
                                 const ir::Program& program, const Job& job);

// Gives an input the axes that the variable needs.
absl::StatusOr<Input> Arrange(const Input& input, const Variable& variable,
                              const ir::Program& program);

// Gives a raw file or a table the variable's shape, with its padding or
// without, and with any number of rows or frames.
absl::StatusOr<Input> GiveShape(const Input& input, const Variable& variable,
                                const ir::Program& program, const Job& job);

// Refuses a gather whose file states another interval than the job's.
absl::Status CheckInterval(const Input& gather, const Variable& variable,
                           const Job& job);

// The first part of Bind, which settles the shape of the grid.
absl::StatusOr<Job> BindGrid(const Program& program, const Settings& settings,
                             const std::vector<Input>& inputs);

// The program with the counts of `every` and `save` that this run needs. Its
// kernels seldom differ, so building it takes no compiler.
absl::StatusOr<Program> FitPeriods(const Program& program,
                                   const Settings& settings,
                                   const std::vector<Input>& inputs);

// Where the settings are silent, field inputs decide the shape, and array
// inputs the parameters in their shapes. Of the inputs' values it reads only
// the coordinates, those to be resampled, and those whose min or max the
// program asks for. The program must have the periods that FitPeriods gives.
absl::StatusOr<Job> Bind(const Program& program, const Settings& settings = {},
                         const std::vector<Input>& inputs = {});

// FitPeriods, whose result replaces `program`, and then Bind. Together they
// read the inputs only once.
absl::StatusOr<Job> FitAndBind(Program& program, const Settings& settings,
                               const std::vector<Input>& inputs);

}  // namespace lamina::api

#endif  // LAMINA_API_JOB_H_
