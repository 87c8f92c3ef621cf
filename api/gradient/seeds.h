// The transposes of what happens to outputs after a run: cropping and
// resampling.
#ifndef LAMINA_API_GRADIENT_SEEDS_H_
#define LAMINA_API_GRADIENT_SEEDS_H_

#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "api/execution.h"
#include "api/gradient/objective.h"
#include "api/input.h"
#include "api/names.h"
#include "io/array.h"
#include "runtime/lamina_abi.h"

namespace lamina::api {

// What a reader of one frame is asked for, as a part of a field.
lamina_buffer FramePart(const io::Box& box, const lamina_buffer& frame);

class Seeds {
 public:
  // `forward` has finished. The arguments must outlive the result.
  static absl::StatusOr<Seeds> Of(Execution& forward,
                                  std::vector<const Objective*> objectives);

  // What all seeds are multiplied by. This power of two brings them near 1,
  // since products of tiny residuals and tiny waves would underflow.
  double scale() const { return scale_; }

  // Fills a rank's part of the padded grid, or an array.
  absl::Status Fill(const Variable& output, const lamina_buffer& part) const;
  // Steps by points, with one point for a reduction.
  absl::StatusOr<io::Array> Rows(const Variable& output) const;
  // All the frames, padded. The input refers to this object.
  Input Frames(const Variable& output, const std::string& name) const;

 private:
  Seeds(Execution& forward, std::vector<const Objective*> objectives,
        double scale)
      : forward_(forward), objectives_(std::move(objectives)), scale_(scale) {}

  absl::Status Add(const Variable& output, const lamina_buffer& part) const;

  Execution& forward_;
  std::vector<const Objective*> objectives_;
  double scale_;
};

}  // namespace lamina::api

#endif  // LAMINA_API_GRADIENT_SEEDS_H_
