#include "api/input.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "api/run/buffers.h"
#include "api/run/lent_array.h"
#include "api/run/non_finite_scope.h"
#include "io/array.h"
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
  input.label_ = absl::StrCat("the array for '", name, "'");
  input.name_ = std::move(name);
  return input.With(std::move(array));
}

absl::StatusOr<Input> Input::FromMemory(std::string name,
                                        const lamina_buffer& values) {
  return FromLent(std::move(name), {values});
}

absl::StatusOr<Input> Input::FromLent(std::string name, LentArray values) {
  const lamina_buffer& buffer = values.buffer;
  Input input;
  input.label_ = absl::StrCat("the array for '", name, "'");
  input.name_ = std::move(name);
  if ((buffer.element_bytes != 4 && buffer.element_bytes != 8) ||
      buffer.rank < 0 || buffer.rank > LAMINA_MAX_RANK ||
      std::ranges::any_of(Extents(buffer), [](int64_t n) { return n < 0; })) {
    return ir::UserError({}, input.label_ + " is not an array of reals",
                         "give floats or doubles, with at most 8 axes");
  }
  input.shape_ = BoxOf(buffer).shape;
  input.read_ = [values](const io::Box& box, const lamina_buffer& to) {
    return values.Cut(box).CopyTo(to);
  };
  input.lent_ = std::move(values);
  return input;
}

Input Input::FromReader(std::string name, std::vector<int64_t> shape,
                        Reader read) {
  Input input;
  input.label_ = absl::StrCat("the values for '", name, "'");
  input.name_ = std::move(name);
  input.shape_ = std::move(shape);
  input.read_ = std::move(read);
  return input;
}

Input Input::With(io::Array array) const {
  Input input;
  input.name_ = name_;
  input.path_ = path_;
  input.label_ = label_;
  input.format_ = format_;
  input.warnings_ = warnings_;
  input.shape_ = array.shape;
  input.read_ = [held = std::make_shared<io::Array>(std::move(array))](
                    const io::Box& box, const lamina_buffer& to) {
    CopyValues(Part(DenseBuffer(*held), box), to);
    return absl::OkStatus();
  };
  return input;
}

Input Input::Slice(int64_t index) const {
  Input input = *this;
  input.shape_.erase(input.shape_.begin());
  if (const lamina_buffer* whole = memory()) {
    io::Box row = io::Box::Whole(shape_);
    row.first[0] = index;
    row.shape[0] = 1;
    lamina_buffer& slice = input.lent_->buffer;
    slice =
        DenseBuffer(Part(*whole, row).data, whole->element_bytes, input.shape_);
    std::ranges::copy(Strides(*whole).subspan(1), slice.stride);
  }
  input.segy_ = nullptr;
  input.read_ = [read = read_, index](io::Box box, const lamina_buffer& to) {
    box.first.insert(box.first.begin(), index);
    box.shape.insert(box.shape.begin(), 1);
    return read(box, AsFrame(to, 0));
  };
  return input;
}

Input Input::Cut(io::Box box) const {
  Input input =
      FromReader(name_, box.shape,
                 [read = read_, first = std::move(box.first)](
                     io::Box part, const lamina_buffer& to) {
                   std::ranges::transform(part.first, first, part.first.begin(),
                                          std::plus());
                   return read(part, to);
                 });
  input.path_ = path_;
  input.label_ = label_;
  return input;
}

void Input::Warn(std::string_view fault, std::string_view remedy) {
  warnings_.push_back(
      ir::UserError({}, absl::StrCat("'", path_, "' ", fault), remedy));
}

absl::Status Input::CopyTo(lamina_buffer buffer, ir::ScalarType type,
                           io::Indices first) const {
  if (io::ElementCount(Extents(buffer)) == 0) return absl::OkStatus();
  buffer.rank = static_cast<int32_t>(shape().size());
  io::Box box = io::Box::Whole(Extents(buffer));
  std::ranges::copy(first, box.first.begin());
  LAMINA_RETURN_IF_ERROR(read_(box, buffer));
  auto position = FindNonFinite(buffer, type);
  if (!position) return absl::OkStatus();
  for (int i = 0; i < first.size(); ++i) (*position)[i] += first[i];
  return NonFiniteScope::Report(ir::UserError(
      {},
      absl::StrCat(Label(), " has a value at [", absl::StrJoin(*position, ", "),
                   "] that is not finite as a ", ir::Name(type)),
      NotFiniteRemedy(type)));
}

}  // namespace lamina::api
