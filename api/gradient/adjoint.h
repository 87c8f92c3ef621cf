// The three programs of a gradient, derived and then compiled.
#ifndef LAMINA_API_GRADIENT_ADJOINT_H_
#define LAMINA_API_GRADIENT_ADJOINT_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "api/executable.h"
#include "api/gradient/page_pool.h"
#include "api/gradient/subject.h"
#include "api/job.h"
#include "api/program.h"
#include "ir/program.h"
#include "passes/adjoint/adjoint_programs.h"
#include "passes/adjoint/question.h"
#include "passes/adjoint/tangent.h"

namespace lamina::api {

// Their halos are equal where they share a tape.
absl::StatusOr<passes::AdjointPrograms> Derive(
    const Program& program, const passes::Question& question);

// One for each input that no output depends on.
std::vector<absl::Status> WarnOfZeroGradients(
    const passes::AdjointPrograms& programs, const Program& program,
    const Subject& subject, const Job& job);

// The job of `reverse` or `finish`, over all the steps. Its fields have no
// inputs.
Job DerivedJob(const ir::Program& derived,
               const passes::AdjointPrograms& programs, const Job& job);

// Of the forward, reverse and finish programs. The interpreter has nulls.
using Compilations = std::array<const passes::Compilation*, 3>;

// Gives the job a division among ranks that suits all three.
absl::Status SettleTopology(const Program& program,
                            const Compilations& compiled, Job& job);

struct Adjoint {
  passes::AdjointPrograms programs;
  Executable forward, reverse, finish;
  std::shared_ptr<PagePool> pages;
  int64_t serial = 0;  // Among those that share the pages.

  Compilations compilations() const {
    return {forward.compilation(), reverse.compilation(), finish.compilation()};
  }
};

struct Tangent {
  passes::Tangent derived;
  Executable executable;
};

// Compiles the derivatives of one program, and remembers the latest few.
// Threads may share it.
class Derivatives {
 public:
  absl::StatusOr<std::shared_ptr<const Adjoint>> AdjointFor(
      const Program& program, const passes::Question& question);
  absl::StatusOr<std::shared_ptr<const Tangent>> TangentFor(
      const Program& program, const passes::Question& question);

 private:
  // One call of Question::near_end.
  struct Answer {
    std::string points;
    int axis, side, cells;
    bool near;
  };
  struct Entry {
    passes::Question question;
    std::vector<Answer> answers = {};
    std::shared_ptr<const Adjoint> adjoint = {};
    std::shared_ptr<const Tangent> tangent = {};
  };

  // An entry with nothing compiled, if there is none.
  Entry Find(const passes::Question& question, bool tangent);
  void Keep(Entry entry);

  std::mutex mutex_;
  std::vector<Entry> entries_;
  std::atomic<int64_t> derived_ = 0;
  // One for all the adjoints, so that only the latest tapes are kept.
  std::shared_ptr<PagePool> pages_ = std::make_shared<PagePool>();
};

}  // namespace lamina::api

#endif  // LAMINA_API_GRADIENT_ADJOINT_H_
