// The tape of the repeats: for each pass that ran, its number and its frames.
#ifndef LAMINA_API_GRADIENT_PASS_TAPE_H_
#define LAMINA_API_GRADIENT_PASS_TAPE_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "passes/adjoint/adjoint_programs.h"
#include "runtime/simulation.h"

namespace lamina::api {

class PassTape {
 public:
  // `programs` must outlive it.
  explicit PassTape(const passes::AdjointPrograms& programs)
      : programs_(programs) {}

  // Whether a pass moves a row, and so must be told the number of its step.
  bool needs_steps() const {
    return !programs_.taped_rows.empty() || !programs_.handed_sums.empty();
  }
  void set_step(int64_t step) { step_ = step; }

  // Measures the passes of the steps that follow, and keeps them if told to.
  absl::Status Record(runtime::Simulation& forward);
  void set_keeps(bool keeps) { keeps_ = keeps; }
  void Clear() { passes_.clear(); }
  // Of the passes since the last call.
  double TakeBytes();

  // Gives them to `reverse`, from the last one that is held on.
  void Play(runtime::Simulation& reverse);
  void Rewind() { next_ = passes_.size(); }

 private:
  struct Pass {
    int64_t number;
    std::vector<char> frames;
    std::vector<double> row = {};
  };

  absl::Status Keep(int repeat, Pass& pass, runtime::Simulation& forward) const;
  absl::Status Give(int repeat, Pass& pass, runtime::Simulation& reverse) const;

  const passes::AdjointPrograms& programs_;
  std::map<std::string, int64_t> frame_bytes_;
  std::deque<Pass> passes_;
  size_t next_ = 0;
  int64_t step_ = 0;
  std::map<int, int64_t> playing_;  // The pass of each repeat.
  bool keeps_ = false;
  double bytes_ = 0;
};

}  // namespace lamina::api

#endif  // LAMINA_API_GRADIENT_PASS_TAPE_H_
