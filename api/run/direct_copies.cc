#include "api/run/direct_copies.h"

#include <cstdint>
#include <optional>

#include "absl/status/statusor.h"
#include "api/input.h"
#include "api/job.h"
#include "api/names.h"
#include "api/run/buffers.h"
#include "api/run/field_values.h"
#include "api/run/lent_array.h"
#include "ir/program.h"
#include "ir/status_macros.h"
#include "runtime/cuda/gpu_memory.h"
#include "runtime/lamina_abi.h"
#include "runtime/simulation.h"

namespace lamina::api {
namespace {

constexpr auto kOnGpu = runtime::GpuMemory::Direction::kOnGpu;

// Whether it is in C order, but for holes between its rows and planes.
bool HasRowsInOrder(const lamina_buffer& buffer) {
  int64_t inner = 1;
  for (int axis = buffer.rank - 1; axis >= 0; --axis) {
    if (buffer.extent[axis] <= 1) continue;
    const int64_t stride = buffer.stride[axis];
    if (inner == 1 ? stride != 1 : stride < inner) return false;
    inner = stride * buffer.extent[axis];
  }
  return true;
}

// The variable's storage, if whole rows can move between it and `array`.
absl::StatusOr<std::optional<lamina_buffer>> StorageLike(
    const LentArray& array, const Variable& variable,
    const ir::Program& program, runtime::Simulation& simulation, bool writes) {
  if (array.gpu == nullptr || array.buffer.element_bytes == 2 ||
      !HasRowsInOrder(array.buffer) ||
      variable.kind == Variable::Kind::kCoordinates ||
      (variable.is_field() && !program.fields[variable.index].regions.empty()))
    return std::nullopt;
  LAMINA_ASSIGN_OR_RETURN(
      const std::optional<lamina_buffer> stored,
      simulation.BufferOnGpu(array.gpu->number(), variable.name, variable.level,
                             writes));
  return stored && stored->element_bytes == array.buffer.element_bytes
             ? stored
             : std::nullopt;
}

}  // namespace

absl::StatusOr<bool> LoadDirectly(const Input& input, const Variable& variable,
                                  const ir::Program& program,
                                  runtime::Simulation& simulation) {
  const LentArray* array = input.lent();
  if (array == nullptr) return false;
  LAMINA_ASSIGN_OR_RETURN(
      std::optional<lamina_buffer> stored,
      StorageLike(*array, variable, program, simulation, /*writes=*/true));
  if (!stored) return false;
  lamina_buffer given = array->buffer;
  // The values of one point need no second axis, and rows may be left over.
  stored->rank = given.rank;
  if (variable.has_rows() && given.extent[0] > stored->extent[0])
    given.extent[0] = stored->extent[0];
  if (Extents(given) != Extents(*stored)) return false;
  LAMINA_RETURN_IF_ERROR(array->gpu->Copy(given, *stored, kOnGpu));
  return simulation.IsFinite(variable.name);
}

absl::StatusOr<bool> FillDirectly(const LentArray& array, const OutputBox& with,
                                  const ir::Program& program, const Job& job,
                                  runtime::Simulation& simulation) {
  const Variable& variable = with.variable;
  if (job.IntervalOf(variable)) return false;
  LAMINA_ASSIGN_OR_RETURN(
      const std::optional<lamina_buffer> stored,
      StorageLike(array, variable, program, simulation, /*writes=*/false));
  if (!stored) return false;
  lamina_buffer part = *stored;
  if (variable.is_field())
    part = OutputPart(part, program.fields[variable.index], program, job);
  if (variable.has_rows()) part.extent[0] = with.rows;
  part = Within(with.frame ? AsFrame(part, *with.frame) : part, with.box);
  LAMINA_RETURN_IF_ERROR(
      array.gpu->Copy(part, Part(array.buffer, BoxOf(part)), kOnGpu));
  return true;
}

}  // namespace lamina::api
