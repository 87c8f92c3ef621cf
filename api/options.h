// What a caller chooses. Options decide the compiled code; settings never do.
#ifndef LAMINA_API_OPTIONS_H_
#define LAMINA_API_OPTIONS_H_

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "frontend/counts.h"
#include "ir/scalar_type.h"

namespace lamina::runtime {
class Communicator;
}  // namespace lamina::runtime

namespace lamina::api {

enum class Backend { kCpu, kCuda, kReference };
inline constexpr std::array<std::string_view, 3> kBackendNames = {"cpu", "cuda",
                                                                  "reference"};

constexpr std::string_view Name(Backend backend) {
  return kBackendNames[static_cast<int>(backend)];
}

struct Options {
  Backend backend = Backend::kCpu;
  // Run the CUDA text on the host, perhaps from the last thread to the first.
  bool emulate = false;
  bool reverse_order = false;
  std::string arch = {};  // Empty: that of the GPU, or sm_90 without one.

  std::vector<std::string> cire_modes = {};  // Empty: the program's own.
  // Keys of `options({...})`, with their values as text.
  std::vector<std::pair<std::string, std::string>> keys = {};
  // Of every field, point set and array.
  std::optional<ir::ScalarType> dtype = {};

  std::optional<int> vector_bytes = {};  // Absent: this processor's.
  std::vector<std::string> compiler_flags = {};

  // `dump` gets the program as text after each of these passes.
  std::vector<std::string> dump_after = {};
  std::function<void(std::string_view pass, const std::string& text)> dump = {};

  // The processes that divide the grid among them. Null: this one alone.
  std::shared_ptr<runtime::Communicator> world = {};
  // Among the processes on this machine, if each runs shots of its own. Like
  // that of `world`, it picks the GPU.
  int local_rank = 0;

  // The lengths of list parameters, and the periods that FitPeriods chooses.
  frontend::Counts counts = {};
  // The GPUs to use, by the driver's numbers. Ranks on one machine take them in
  // turn, and so do the shots of a survey. Empty: one for each rank.
  std::vector<int> devices = {};
};

// Whatever is left empty keeps the value in the program's text.
struct Settings {
  std::vector<int64_t> shape = {};
  std::vector<double> spacing = {};  // One value serves every axis.
  std::vector<double> origin = {};   // Likewise.
  std::optional<double> dt = {};
  std::optional<int64_t> steps = {};
  std::vector<std::pair<std::string, double>> parameters = {};
  std::optional<int> threads = {};  // Absent: OMP_NUM_THREADS, or every core.
  int64_t first_step = 0;           // The run covers first_step <= n < steps.
  bool keep_pad = false;            // Whether fields come out with padding.
  // Point sets whose values go in and out at this interval, and not at `dt`.
  std::vector<std::pair<std::string, double>> resample = {};
  // Processes along each axis, where 0 leaves the count open.
  std::vector<int> topology = {};
  // If time runs backward: whether outputs keep the rows and frames that their
  // inputs have past `steps`, as a resumed run wants.
  bool keep_later_rows = false;
  // If false, a NaN or an infinity in an input or in the run is only a warning.
  bool check_finite = true;
};

}  // namespace lamina::api

#endif  // LAMINA_API_OPTIONS_H_
