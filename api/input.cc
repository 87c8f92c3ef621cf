#include "api/input.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "api/buffers.h"
#include "io/array.h"
#include "io/npy.h"
#include "ir/diagnostic.h"
#include "ir/scalar_type.h"
#include "ir/status_macros.h"
#include "runtime/lamina_abi.h"

namespace lamina::api {
namespace {

std::string_view NotFiniteRemedy(ir::ScalarType type) {
  switch (type) {
    case ir::ScalarType::kFloat16:
      return "replace NaN and infinity; storage=float16 holds values up to "
             "65504, so use storage=bfloat16 or larger units";
    case ir::ScalarType::kBfloat16:
      return "replace NaN and infinity; storage=bfloat16 holds values up to "
             "3.39e38";
    case ir::ScalarType::kFloat32:
      return "replace NaN and infinity; values above 3.4e38 need --dtype "
             "float64";
    default:
      return "replace NaN and infinity with numbers";
  }
}

}  // namespace

absl::StatusOr<Input> Input::FromFile(std::string name, std::string_view path) {
  LAMINA_ASSIGN_OR_RETURN(io::NpyReader file, io::NpyReader::Open(path));
  Input input;
  input.name_ = std::move(name);
  input.file_ = std::make_shared<io::NpyReader>(std::move(file));
  return input;
}

absl::StatusOr<Input> Input::FromArray(std::string name, io::Array array) {
  double count = 1;
  for (const int64_t extent : array.shape) count *= static_cast<double>(extent);
  if (count != static_cast<double>(array.values.size()) ||
      std::ranges::any_of(array.shape, [](int64_t n) { return n < 0; })) {
    return ir::UserError(
        {},
        absl::StrCat("the array for '", name, "' has ", array.values.size(),
                     " values and shape ", io::ShapeText(array.shape)),
        "give one value for each element");
  }
  Input input;
  input.name_ = std::move(name);
  input.array_ = std::make_shared<io::Array>(std::move(array));
  return input;
}

const std::vector<int64_t>& Input::shape() const {
  return file_ ? file_->shape() : array_->shape;
}

std::string Input::Label() const {
  if (file_) return absl::StrCat("'", file_->path(), "' (for ", name_, ")");
  return absl::StrCat("the array for '", name_, "'");
}

absl::Status Input::CopyTo(lamina_buffer buffer, ir::ScalarType type) const {
  if (io::ElementCount(Extents(buffer)) == 0) return absl::OkStatus();
  buffer.rank = static_cast<int32_t>(shape().size());
  const io::Box box = io::Box::Whole(Extents(buffer));
  if (file_) {
    LAMINA_RETURN_IF_ERROR(WithData(buffer, [&](auto* data) {
      return file_->ReadInto(box, data, Strides(buffer));
    }));
  } else {
    CopyValues(
        Part(DenseBuffer(array_->values.data(), sizeof(double), shape()), box),
        buffer);
  }
  const auto position = FindNonFinite(buffer, type);
  if (!position) return absl::OkStatus();
  return ir::UserError(
      {},
      absl::StrCat(Label(), " has a value at [", absl::StrJoin(*position, ", "),
                   "] that is not finite as a ", ir::Name(type)),
      NotFiniteRemedy(type));
}

}  // namespace lamina::api
