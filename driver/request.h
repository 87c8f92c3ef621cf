// What the command line asks for.
#ifndef LAMINA_DRIVER_REQUEST_H_
#define LAMINA_DRIVER_REQUEST_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "api/files/array_options.h"
#include "api/geometry_files.h"
#include "api/gradient/options.h"
#include "api/options.h"
#include "api/outputs/economies.h"
#include "api/survey/options.h"
#include "io/file_options.h"

namespace lamina::driver {

enum class Command {
  kRun,
  kGradient,
  kExplain,
  kCompile,
  kTune,
  kPlot,
  kConvert,
  kDevice,
  kKernels
};

// What `plot` says of the array and its picture.
struct PlotRequest {
  // One for each axis, or one for all.
  std::vector<double> spacing, origin;
  std::vector<std::string> labels;
  std::string title;
  bool frames = false;
  int colors = 0;             // In io::PlotOptions::Colors.
  std::vector<double> range;  // Two values, or none.
  std::optional<double> frames_per_second;
  api::GeometryFiles geometry;
};

struct Request {
  Command command = Command::kRun;
  std::string file;         // The program, or the array to plot.
  std::string destination;  // What -o names.
  bool json = false;
  bool quiet = false;

  api::Options options;
  api::Settings settings;
  // Each --set, until the program says which parameters are lists.
  std::vector<std::pair<std::string, std::vector<double>>> parameters;
  // Names and paths.
  std::vector<std::pair<std::string, std::string>> inputs;
  std::vector<std::pair<std::string, std::string>> outputs;

  io::FileOptions files;
  std::string segy_source;
  std::vector<std::string> units = {"m", "s"};
  api::Economies economies;
  bool mark_geometry = false;

  // For `gradient`. The lists are of names and paths.
  std::vector<std::pair<std::string, std::string>> wrt, observed, seeds;
  api::GradientOptions gradient;

  api::SurveyOptions survey;

  std::optional<double> budget;  // For `tune`, in seconds.

  // For `plot` and `convert`.
  api::ArrayOptions array;
  std::vector<int64_t> slice;  // An axis and an index, or nothing.
  std::optional<int> axis;
  std::optional<int64_t> index;
  std::optional<double> clip;
  bool transpose = false;
  PlotRequest plot;
};

}  // namespace lamina::driver

#endif  // LAMINA_DRIVER_REQUEST_H_
