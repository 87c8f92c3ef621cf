// Values for a field, an array or a point set, in a file or in memory.
#ifndef LAMINA_API_INPUT_H_
#define LAMINA_API_INPUT_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "api/run/lent_array.h"
#include "io/array.h"
#include "io/file_format.h"
#include "io/file_options.h"
#include "io/stated_axis.h"
#include "ir/scalar_type.h"
#include "runtime/lamina_abi.h"

namespace lamina::io {
class SegyReader;
struct ArrayFile;
}  // namespace lamina::io

namespace lamina::api {

// Cheap to copy, and any number of threads may read it.
// `name` is like `u`, `u.backward`, `src` or `src.coordinates`.
class Input {
 public:
  // Fills the buffer, whose shape is the box's.
  using Reader =
      std::function<absl::Status(const io::Box&, const lamina_buffer&)>;

  // Opens a file of any format. The values are read when a run needs them. A
  // SEG-Y or SU path may end in `:source` or `:receiver`, to say whose
  // positions it gives. The command's `options` are `request.files.For(name)`.
  static absl::StatusOr<Input> FromFile(std::string name, std::string_view path,
                                        const io::ReadOptions& options = {});
  static absl::StatusOr<Input> FromArray(std::string name, io::Array array);
  // Borrows floats or doubles with any strides, for as long as runs use it.
  static absl::StatusOr<Input> FromMemory(std::string name,
                                          const lamina_buffer& values);
  // The same for an array that may be on a GPU.
  static absl::StatusOr<Input> FromLent(std::string name, LentArray values);
  static Input FromReader(std::string name, std::vector<int64_t> shape,
                          Reader read);

  const std::string& name() const { return name_; }
  const std::vector<int64_t>& shape() const { return shape_; }
  // Empty unless it comes from a file. It lacks the name of any part.
  const std::string& path() const { return path_; }
  // These are null unless it borrows the caller's memory, which may be a GPU's.
  const LentArray* lent() const { return lent_ ? &*lent_ : nullptr; }
  const lamina_buffer* memory() const {
    return lent_ ? &lent_->buffer : nullptr;
  }
  // How messages refer to it.
  const std::string& Label() const { return label_; }

  // Fills `buffer` from `first` on, or from the start of each axis, and refuses
  // values that are not finite as a `type`. The buffer may have one more axis,
  // of length 1.
  absl::Status CopyTo(lamina_buffer buffer, ir::ScalarType type,
                      io::Indices first = {}) const;

  // The same input with other values.
  Input With(io::Array array) const;

  // The same input for another variable. `end` is ":source", ":receiver" or "".
  Input Named(std::string name, std::string end) const;
  // The same SEG-Y or SU file, as if it held only these traces.
  Input Traces(std::vector<int64_t> traces) const;
  // What lies at `index` along the first axis, which it then lacks.
  Input Slice(int64_t index) const;
  // A box of its values, which no longer depend on a file's format.
  Input Cut(io::Box box) const;

  // What a file holds may depend on what it is for. Any other input is returned
  // as it is.
  absl::StatusOr<Input> AsModel(int rank) const;
  absl::StatusOr<Input> AsFrames(int rank) const;
  absl::StatusOr<Input> AsGather() const;  // Samples by traces.
  absl::StatusOr<Input> AsPositions(int axes) const;

  // A raw file is one row of values until it is given a shape, and so is a
  // table that is for more axes than it has. Bind does that. To give it a first
  // axis of shots, call Reshaped and then Slice.
  bool is_shapeless() const;
  // Any other input is returned as it is. A first extent of -1 takes the rest.
  absl::StatusOr<Input> Reshaped(io::Indices shape) const;

  // Null for any other file.
  const std::shared_ptr<const io::SegyReader>& segy() const { return segy_; }
  // That of the file, if it comes from one.
  io::FileFormat format() const { return format_; }
  // The sample interval in seconds; 0 if the file gives none.
  double interval() const { return interval_; }
  // What a model's file says of its last axes.
  const std::vector<io::StatedAxis>& stated_axes() const { return axes_; }
  // Whether its last column is minus the elevations in trace headers.
  bool has_elevations() const { return has_elevations_; }

  // Of a file that fits its use only by an odd reading.
  const std::vector<absl::Status>& warnings() const { return warnings_; }
  void Warn(std::string_view fault, std::string_view remedy);

 private:
  Input() = default;
  void Take(io::ArrayFile file);
  absl::Status CheckNoEnd() const;
  absl::Status CheckColumns(int64_t wanted) const;
  absl::StatusOr<Input> TracesAsModel(int rank) const;
  absl::StatusOr<Input> TracesAsPositions(int axes) const;

  std::string name_;
  std::string path_;
  std::string part_;  // What follows `path_`, with its colon.
  std::optional<LentArray> lent_;
  std::string label_;
  std::vector<int64_t> shape_;
  Reader read_;
  std::shared_ptr<const io::ArrayFile> file_;
  std::shared_ptr<const io::SegyReader> segy_;
  io::FileFormat format_ = io::FileFormat::kNpy;
  std::string end_;  // The word after a SEG-Y path.
  double interval_ = 0;
  std::vector<io::StatedAxis> axes_;
  bool has_elevations_ = false;
  std::vector<absl::Status> warnings_;
};

}  // namespace lamina::api

#endif  // LAMINA_API_INPUT_H_
