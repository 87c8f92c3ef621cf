#include "driver/flags.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_split.h"
#include "api/flags/flags.h"
#include "api/options.h"
#include "driver/request.h"

namespace lamina::driver {

using api::Into, api::IntoPair, api::Onto, api::Parse, api::Taker;

std::vector<Flag> CompilerFlags(Request& request) {
  api::Options& options = request.options;
  std::vector<Flag> flags = api::OptionFlags(options);
  flags.insert(
      flags.end(),
      {{"--opt", "KEY=VALUE", "Any other key of options({...})",
        Onto(options.keys), "KEY=VALUE, such as gpu-flip-derivs=False"},
       {"--dump-after", "PASS",
        "Print the program to standard error after a pass, such as place, "
        "extract, stages, plan or lower",
        Onto(options.dump_after), "the name of a pass"}});
  return flags;
}

std::vector<Flag> SettingFlags(Request& request) {
  api::Settings& settings = request.settings;
  const Taker take_steps = [&settings](std::string_view text) {
    const size_t colon = text.find(':');
    settings.first_step = 0;
    if (colon == std::string_view::npos) return Parse(text, settings.steps);
    // Either end of a range may be left out.
    settings.steps.reset();
    return (colon == 0 || Parse(text.substr(0, colon), settings.first_step)) &&
           (text.ends_with(':') ||
            Parse(text.substr(colon + 1), settings.steps));
  };
  return {
      {"--shape", "N,N,N", "Grid points on each axis (default: the inputs')",
       Into(settings.shape), "whole numbers with commas, such as 256,256,128"},
      {"--spacing", "H[,H,H]", "The distance between grid points",
       Into(settings.spacing), "finite numbers with commas, such as 10,10,5"},
      {"--origin", "X[,Y,Z]", "Where the first grid point lies",
       Into(settings.origin), "finite numbers with commas, such as -100,0,0"},
      {"--dt", "DT", "The time step", Into(settings.dt), "a finite number"},
      {"--steps", "N|A:B", "The number of steps, or the steps A <= n < B",
       take_steps, "a whole number, or a range such as 200:500"},
      {"--set", "NAME=VALUE",
       "The value of a param; for a list, values with commas",
       Onto(request.parameters),
       "NAME=VALUE with a finite number, such as v0=1500"},
      {"--threads", "N", "CPU threads (default: OMP_NUM_THREADS, or all cores)",
       Into(settings.threads), "a whole number"},
      {"--topology", "N,N,N",
       "Under mpiexec: ranks along each axis; 0 leaves one open",
       Into(settings.topology), "whole numbers with commas, such as 4,2,1"},
  };
}

std::vector<Flag> PlotFlags(Request& request) {
  PlotRequest& plot = request.plot;
  return {
      {"--spacing", "H[,H...]", "The distance between samples on each axis",
       Into(plot.spacing), "finite numbers with commas"},
      {"--origin", "X[,Y...]", "Where the first sample lies", Into(plot.origin),
       "finite numbers with commas"},
      {"--labels", "TEXT,TEXT", "The axes' names and units", Into(plot.labels),
       "names with commas, such as 'x (m),z (m)'"},
      {"--title", "TEXT", "The picture's title", Into(plot.title), "some text"},
      {"--colors", "MAP",
       "diverging, sequential or gray (default: by the values)",
       api::IntoChoice(plot.colors, api::kColorNames),
       "diverging, sequential or gray"},
      {"--range", "LOW,HIGH", "The ends of the colour scale",
       IntoPair(plot.range), "two finite numbers with a comma"},
      {"--axis", "A", "The axis that a slice holds fixed, from 0 (default: 1)",
       Into(request.axis), "an axis's number, from 0"},
      {"--index", "I", "Where on that axis to slice (default: the middle)",
       Into(request.index), "a whole number"},
      {"--clip", "PERCENTILE", "Where the colours saturate (default: 98)",
       Into(request.clip), "a number above 50 and at most 100"},
      {"--sources", "FILE", "Mark these positions with stars",
       Onto(plot.geometry.sources), "a file of positions"},
      {"--receivers", "FILE", "Mark these positions with triangles",
       Onto(plot.geometry.receivers), "a file of positions"},
      {"--survey", "FILE", "Mark the sources and receivers of a SEG-Y file",
       Onto(plot.geometry.surveys), "a SEG-Y file"},
      {"--fps", "N", "A movie's frames per second (default: from 2 to 25)",
       Into(plot.frames_per_second), "a number from 0.1 to 50"},
  };
}

std::vector<Flag> GradientFlags(Request& request) {
  // `explain` and `compile` need only the names.
  const auto onto =
      [](std::vector<std::pair<std::string, std::string>>& files) -> Taker {
    return [&files](std::string_view text) {
      files.push_back(absl::StrSplit(text, absl::MaxSplits('=', 1)));
      return !files.back().first.empty();
    };
  };
  std::vector<Flag> flags = {
      {"--wrt", "NAME=FILE",
       "The input or param to differentiate by, and for `gradient` its file",
       onto(request.wrt), "NAME=FILE, such as vp=gradient.npy"},
      {"--observed", "NAME=FILE",
       "Add 0.5*sum((NAME - FILE)**2) to the objective", onto(request.observed),
       "NAME=FILE, such as rec=data.sgy"},
      {"--seed", "NAME=FILE", "Add sum(NAME*FILE) to the objective",
       onto(request.seeds), "NAME=FILE, such as rec=residual.npy"}};
  std::ranges::move(api::GradientFlags(request.gradient),
                    std::back_inserter(flags));
  return flags;
}

Flag BudgetFlag(Request& request) {
  return {"--budget", "SECONDS", "How long to search (default: 60)",
          Into(request.budget), "a number of seconds, such as 300"};
}

std::vector<Flag> InputFlags(Request& request) {
  return {
      {"--in", "NAME=FILE",
       "A file for a field, u.backward, an array, a point set's "
       "values or src.coordinates",
       Onto(request.inputs), "NAME=FILE, such as m=model.npy"},
      {"--resample", "NAME=INTERVAL",
       "The interval of a point set's files, in and out, if it is not dt",
       Onto(request.settings.resample), "NAME=INTERVAL, such as rec=0.004"},
  };
}

std::vector<Flag> OutputFlags(Request& request) {
  return {
      {"--out", "NAME=FILE",
       "What a run writes: by FILE's ending .npy, .npz, .sgy, .su, .bin, .rsf, "
       ".h5, .csv, a .png picture or a .gif movie",
       Onto(request.outputs), "NAME=FILE, such as rec=gather.npy"},
      {"--segy-source", "NAME",
       "The point set that SEG-Y gathers name as their source",
       Into(request.segy_source), "the name of a point set"},
      {"--units", "LENGTH,TIME", "What pictures call the units (default: m,s)",
       IntoPair(request.units), "two names with a comma, such as km,ms"},
  };
}

}  // namespace lamina::driver
