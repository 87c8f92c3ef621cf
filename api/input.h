// Values for a field, an array or a point set, in a file or in memory.
#ifndef LAMINA_API_INPUT_H_
#define LAMINA_API_INPUT_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "io/array.h"
#include "ir/scalar_type.h"
#include "runtime/lamina_abi.h"

namespace lamina::io {
class NpyReader;
}  // namespace lamina::io

namespace lamina::api {

// Cheap to copy. `name` is like `u`, `u.backward`, `src` or `src.coordinates`.
class Input {
 public:
  // Reads the header of a .npy file. The values are read at each run's start.
  static absl::StatusOr<Input> FromFile(std::string name,
                                        std::string_view path);
  static absl::StatusOr<Input> FromArray(std::string name, io::Array array);

  const std::string& name() const { return name_; }
  const std::vector<int64_t>& shape() const;
  // How messages refer to it.
  std::string Label() const;

  // Fills `buffer` from the start of each axis, and refuses values that are not
  // finite as a `type`. The buffer may have one more axis, of length 1.
  absl::Status CopyTo(lamina_buffer buffer, ir::ScalarType type) const;

 private:
  Input() = default;

  std::string name_;
  std::shared_ptr<const io::NpyReader> file_;
  std::shared_ptr<io::Array> array_;
};

}  // namespace lamina::api

#endif  // LAMINA_API_INPUT_H_
