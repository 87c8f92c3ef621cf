#include "api/ranks.h"

#include <memory>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "api/executable.h"
#include "api/program.h"
#include "ir/status_macros.h"
#include "runtime/communicator.h"
#include "runtime/lamina_abi.h"

namespace lamina::api {
namespace {

class Imaginary final : public runtime::Communicator {
 public:
  explicit Imaginary(int size) : size_(size) {}

  int rank() const override { return 0; }
  int size() const override { return size_; }
  int local_rank() const override { return 0; }
  int core_sharers() const override { return 1; }
  double waited_seconds() const override { return 0; }

  absl::Status Wait() override {
    return absl::FailedPreconditionError("these ranks do not exist");
  }
  absl::Status Send(const Message& /*message*/) override { return Wait(); }
  absl::Status Receive(const Message& /*message*/) override { return Wait(); }
  absl::Status Broadcast(std::string& /*text*/) override { return Wait(); }
  absl::Status Reduce(std::span<double> /*values*/,
                      lamina_reduction /*op*/) override {
    return Wait();
  }

 private:
  int size_;
};

}  // namespace

absl::StatusOr<Executable> BuildInTurn(const Program& program) {
  const auto& world = program.options().world;
  if (world == nullptr) return Executable::Build(program);
  const bool first = world->local_rank() == 0;
  if (!first) LAMINA_RETURN_IF_ERROR(Barrier(*world));
  LAMINA_ASSIGN_OR_RETURN(Executable executable, Executable::Build(program));
  if (first) LAMINA_RETURN_IF_ERROR(Barrier(*world));
  return executable;
}

std::shared_ptr<runtime::Communicator> ImaginaryWorld(int ranks) {
  return std::make_shared<Imaginary>(ranks);
}

}  // namespace lamina::api
