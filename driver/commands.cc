#include "driver/commands.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "api/compile.h"
#include "api/executable.h"
#include "api/execution.h"
#include "api/explain.h"
#include "api/gradient/explain.h"
#include "api/gradient/source.h"
#include "api/input.h"
#include "api/job.h"
#include "api/outputs/economies.h"
#include "api/outputs/file_sizes.h"
#include "api/outputs/output_writer.h"
#include "api/outputs/outputs.h"
#include "api/program.h"
#include "api/ranks/ranks.h"
#include "api/report/devices.h"
#include "api/report/json.h"
#include "api/report/limits.h"
#include "api/report/summary.h"
#include "api/run/job_warnings.h"
#include "api/run/preflight.h"
#include "driver/convert_command.h"
#include "driver/format_names.h"
#include "driver/gradient_run.h"
#include "driver/held_signals.h"
#include "driver/kernels.h"
#include "driver/plot_command.h"
#include "driver/progress_bar.h"
#include "driver/request.h"
#include "driver/survey_run.h"
#include "frontend/counts.h"
#include "io/file_format.h"
#include "io/file_options.h"
#include "io/output_file.h"
#include "ir/diagnostic.h"
#include "ir/status_macros.h"
#include "tune/json.h"
#include "tune/report.h"
#include "tune/tune.h"

namespace lamina::driver {
namespace {

// Well past the front end's limit, so it refuses whatever is cut short here.
constexpr size_t kMostBytesRead = 64 << 20;

constexpr int64_t kMostRanksExplained = 1 << 20;

bool Runs(Command command) {
  return command == Command::kRun || command == Command::kGradient;
}

int ExitStatus(const absl::Status& fault) {
  return absl::IsInvalidArgument(fault) ? 2 : 1;
}

absl::StatusOr<std::string> ReadProgram(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 1 << 16> block;
  while (file) {
    file.read(block.data(), block.size());
    text.append(block.data(), file.gcount());
    if (text.size() > kMostBytesRead) return text;
  }
  if (file.eof()) return text;
  return ir::UserError({},
                       absl::StrCat("cannot read '", path, "': ",
                                    std::generic_category().message(errno)),
                       "name a .stencil program");
}

// Refuses to write a copy of the program where its imports would be others.
absl::Status CheckImportsHold(const api::Program& program,
                              const std::string& copy) {
  const auto folder = std::filesystem::path(copy).parent_path();
  const std::filesystem::path original = program.imports().file;
  for (const auto& [path, text] : program.imports().texts) {
    const std::string imported = original.parent_path() / path;
    LAMINA_RETURN_IF_ERROR(io::CheckNotAnInput(copy, {imported}));
    if (io::IsSameFile((folder / path).string(), imported)) continue;
    return ir::UserError(
        {}, absl::StrCat("'", copy, "' could not import '", imported, "'"),
        "write it to the folder of the program");
  }
  return absl::OkStatus();
}

// Each command gives what is to go to standard output.
class Shell {
 public:
  // `world` is null for a process on its own.
  Shell(Request request, const runtime::Launcher& launcher,
        runtime::MpiWorld* world)
      : request_(std::move(request)), launcher_(launcher), world_(world) {
    request_.settings.keep_later_rows = true;
    if (launcher.rank > 0) {
      request_.quiet = true;
      request_.json = false;
      return;
    }
    request_.options.dump = [](std::string_view pass, const std::string& text) {
      std::cerr << "# after " << pass << "\n"
                << text << (text.ends_with('\n') ? "" : "\n");
    };
  }

  absl::StatusOr<std::string> Dispatch() {
    LAMINA_RETURN_IF_ERROR(CheckFormatNames(request_));
    if (request_.command == Command::kConvert) return Convert();
    if (request_.command == Command::kPlot) return Plot();
    if (request_.command == Command::kDevice) return Device();
    if (request_.command == Command::kKernels) return Kernels();

    LAMINA_RETURN_IF_ERROR(ReadText());
    if (request_.command == Command::kExplain) {
      int64_t ranks = 1;
      for (const int count : request_.settings.topology)
        ranks = std::min(ranks * std::max(count, 1), kMostRanksExplained + 1);
      if (ranks > 1)
        request_.options.world = api::ImaginaryWorld(
            static_cast<int>(std::min(ranks, kMostRanksExplained)));
    }
    const bool has_shots = !request_.survey.empty();
    if (has_shots && world_ != nullptr)
      LAMINA_RETURN_IF_ERROR(DivideRanks(*world_, request_));
    LAMINA_ASSIGN_OR_RETURN(api::Program program, Parse());
    Warn(program.warnings());
    if (has_shots) return Survey(program);
    std::vector<api::Input> inputs;
    for (const auto& [name, path] : request_.inputs) {
      LAMINA_ASSIGN_OR_RETURN(
          api::Input input,
          api::Input::FromFile(name, path, request_.files.For(name)));
      inputs.push_back(std::move(input));
    }
    LAMINA_ASSIGN_OR_RETURN(
        const api::Job job,
        api::FitAndBind(program, request_.settings, inputs));
    if (Runs(request_.command)) return Run(program, job);
    Warn(api::SettingWarnings(program.placed(), job.bindings));
    if (request_.command == Command::kExplain) return Explain(program, job);
    if (request_.command == Command::kTune) return Tune(program, job);
    return Compile(program, job);
  }

  std::string Render(const absl::Status& status,
                     std::string_view severity) const {
    return ir::RenderDiagnostic(status, request_.file, text_, severity) + "\n";
  }

 private:
  // Rank 0 reads for the ranks that cannot: only it has standard input, and the
  // file may be on its machine alone.
  absl::Status ReadText() {
    if (launcher_.rank == 0) {
      LAMINA_ASSIGN_OR_RETURN(text_, ReadProgram(request_.file));
    }
    const auto& world = request_.options.world;
    if (world == nullptr) return absl::OkStatus();
    std::string first_path = request_.file;
    LAMINA_RETURN_IF_ERROR(world->Broadcast(first_path));
    LAMINA_RETURN_IF_ERROR(world->Broadcast(text_));
    std::error_code absent;
    if (launcher_.rank > 0 &&
        (request_.file != first_path ||
         std::filesystem::is_regular_file(request_.file, absent))) {
      LAMINA_ASSIGN_OR_RETURN(text_, ReadProgram(request_.file));
    }
    return absl::OkStatus();
  }

  // Gives each list parameter the length of its --set, and its items' values.
  absl::StatusOr<api::Program> Parse() {
    const auto parse = [this] {
      return api::Program::Parse(text_, request_.options, {request_.file});
    };
    LAMINA_ASSIGN_OR_RETURN(api::Program program, parse());
    frontend::Lengths& lengths = request_.options.counts.lengths;
    for (const auto& [name, values] : request_.parameters) {
      const bool is_list = values.size() > 1 || program.lists().contains(name);
      if (is_list) lengths[name] = static_cast<int>(values.size());
      for (size_t i = 0; i < values.size(); ++i)
        request_.settings.parameters.emplace_back(
            is_list ? absl::StrCat(name, "_", i) : name, values[i]);
    }
    return lengths.empty() ? program : parse();
  }

  void Warn(const std::vector<absl::Status>& warnings) const {
    if (launcher_.rank > 0) return;
    for (const absl::Status& warning : warnings)
      std::cerr << Render(warning, "warning");
  }

  static std::vector<std::string> InputPaths(const api::Job& job) {
    std::vector<std::string> paths;
    paths.reserve(job.inputs.size());
    for (const api::BoundInput& bound : job.inputs)
      paths.push_back(bound.input.path());
    return paths;
  }

  template <typename Compile>
  auto Build(const Compile& compile) const {
    const ProgressBar bar(
        !request_.quiet && request_.options.dump_after.empty(),
        launcher_.on_terminal);
    bar.Show("compiling");
    return compile();
  }

  api::OutputOptions OutputOptions() const {
    return {request_.segy_source,
            {request_.units[0], request_.units[1]},
            request_.economies,
            request_.mark_geometry,
            request_.files};
  }

  absl::StatusOr<api::Summary> RunAndSave(const api::Program& program,
                                          const api::Job& job) const {
    api::RunFiles files = {
        request_.inputs,
        request_.outputs,
        {request_.segy_source, request_.units[0], request_.units[1],
         api::ToFlags(request_.economies), io::Fingerprint(request_.files)}};
    AddGradientFiles(request_, files);
    LAMINA_RETURN_IF_ERROR(api::CheckRanksAgree(program, job, files));
    for (const auto& [name, path] : request_.outputs)
      LAMINA_RETURN_IF_ERROR(io::CheckNotAnInput(path, {request_.file}));
    LAMINA_ASSIGN_OR_RETURN(
        api::Outputs outputs,
        api::Outputs::Open(request_.outputs, program, job, OutputOptions()));
    LAMINA_ASSIGN_OR_RETURN(const std::vector<absl::Status> warnings,
                            api::Preflight(program, job));
    Warn(warnings);
    Warn(outputs.TakeWarnings());
    std::optional<GradientRun> gradient;
    std::optional<api::Executable> executable;
    if (request_.command == Command::kGradient) {
      LAMINA_RETURN_IF_ERROR(
          gradient.emplace(request_, program, job).Open(outputs));
      LAMINA_ASSIGN_OR_RETURN(const auto unused,
                              Build([&] { return gradient->Build(); }));
      Warn(unused);
    } else {
      LAMINA_ASSIGN_OR_RETURN(executable,
                              Build([&] { return api::BuildInTurn(program); }));
      if (executable->compilation() != nullptr)
        Warn(executable->compilation()->warnings);
    }

    std::optional<ProgressBar> bar(std::in_place, !request_.quiet,
                                   launcher_.on_terminal);
    bar->Show("setting up");
    std::optional<api::Execution> plain;
    if (gradient) {
      LAMINA_RETURN_IF_ERROR(gradient->Start());
    } else {
      LAMINA_ASSIGN_OR_RETURN(plain, api::Execution::Start(*executable, job));
    }
    api::Execution& execution = gradient ? gradient->forward() : *plain;
    const auto observer = [&bar](const api::Progress& progress) {
      bar->Show(progress.done, progress.steps, progress.seconds);
      return true;
    };
    LAMINA_ASSIGN_OR_RETURN(api::Summary summary,
                            outputs.Finish(execution, observer));
    LAMINA_RETURN_IF_ERROR(outputs.Write(execution));
    if (gradient)
      LAMINA_RETURN_IF_ERROR(gradient->Finish(observer, outputs, summary));
    bar.reset();
    Warn(execution.warnings());
    Warn(outputs.TakeWarnings());
    const HeldSignals signals;
    LAMINA_RETURN_IF_ERROR(outputs.Commit());
    return summary;
  }

  absl::StatusOr<std::string> Run(const api::Program& program,
                                  const api::Job& job) const {
    LAMINA_ASSIGN_OR_RETURN(api::Summary summary, RunAndSave(program, job));
    return Report(program, std::move(summary));
  }

  absl::StatusOr<std::string> Survey(const api::Program& program) const {
    SurveyRun survey(request_, world_,
                     [this](const auto& warnings) { Warn(warnings); });
    LAMINA_RETURN_IF_ERROR(survey.Open(program, OutputOptions()));
    if (request_.command == Command::kExplain) {
      LAMINA_ASSIGN_OR_RETURN(const auto explanation, survey.Explain());
      return request_.json ? api::ToJson(explanation)
                           : api::ToText(explanation);
    }
    LAMINA_ASSIGN_OR_RETURN(
        api::Summary summary,
        survey.Run(ProgressBar(!request_.quiet, launcher_.on_terminal)));
    return Report(program, std::move(summary));
  }

  std::string Report(const api::Program& program, api::Summary summary) const {
    if (request_.quiet && !request_.json) return "";
    if (summary.ranks == 1) summary.limits = api::FindLimits(program, summary);
    if (request_.json) return api::ToJson(summary);
    std::vector<std::string> paths;
    for (const auto* files : {&request_.outputs, &request_.wrt}) {
      for (const auto& [name, path] : *files) paths.push_back(path);
    }
    return api::ToText(summary) + (paths.empty() ? "" : "\n" + Wrote(paths));
  }

  absl::StatusOr<api::Explanation> ExplanationOf(const api::Program& program,
                                                 const api::Job& job) const {
    if (!request_.wrt.empty()) {
      std::vector<absl::Status> warnings;
      auto explanation = api::ExplainGradient(
          program, job, GradientOptionsOf(request_, program), warnings);
      Warn(warnings);
      return explanation;
    }
    LAMINA_ASSIGN_OR_RETURN(const auto compilation, api::Compile(program));
    Warn(compilation.warnings);
    return api::Explain(program, compilation, job);
  }

  absl::StatusOr<std::string> Explain(const api::Program& program,
                                      const api::Job& job) const {
    LAMINA_ASSIGN_OR_RETURN(
        auto files,
        api::FileSizes(request_.outputs, program, job, OutputOptions()));
    LAMINA_ASSIGN_OR_RETURN(api::Explanation explanation,
                            ExplanationOf(program, job));
    explanation.files = std::move(files);
    return request_.json ? api::ToJson(explanation) : api::ToText(explanation);
  }

  absl::StatusOr<std::string> Compile(const api::Program& program,
                                      const api::Job& job) const {
    if (job.bindings.first_step > 0) {
      Warn({ir::UserError({}, "generated code has no first step of its own",
                          "give the range to its advance function")});
    }
    const std::string name = std::filesystem::path(request_.file).stem();
    std::vector<std::string> inputs = InputPaths(job);
    inputs.push_back(request_.file);
    if (!request_.wrt.empty()) {
      const HeldSignals signals;
      std::vector<absl::Status> warnings;
      LAMINA_ASSIGN_OR_RETURN(
          const auto paths,
          api::WriteGradientSource(program, job,
                                   GradientOptionsOf(request_, program), name,
                                   request_.destination, inputs, warnings));
      Warn(warnings);
      return Wrote(paths);
    }
    LAMINA_ASSIGN_OR_RETURN(const auto compilation, api::Compile(program, job));
    Warn(compilation.warnings);
    const HeldSignals signals;
    LAMINA_ASSIGN_OR_RETURN(
        const std::vector<std::string> paths,
        api::WriteSource(compilation, name, request_.destination, inputs));
    return Wrote(paths);
  }

  absl::StatusOr<std::string> Tune(const api::Program& program,
                                   const api::Job& job) const {
    LAMINA_RETURN_IF_ERROR(CheckImportsHold(program, request_.destination));
    // Tuning in place is allowed, whatever the program's file is called.
    LAMINA_RETURN_IF_ERROR(
        io::CheckNotAnInput(request_.destination, InputPaths(job)));
    if (!io::IsSameFile(request_.destination, request_.file))
      LAMINA_RETURN_IF_ERROR(
          io::CheckExtension(request_.destination, io::FileFormat::kProgram));
    LAMINA_ASSIGN_OR_RETURN(io::OutputFile file,
                            io::OutputFile::Open(request_.destination));
    const auto log = [this](const std::string& line) {
      if (!request_.quiet) std::cerr << line << "\n";
    };
    LAMINA_ASSIGN_OR_RETURN(
        const api::tune::Report report,
        api::tune::Tune(
            program, job,
            request_.budget.value_or(api::tune::kDefaultBudgetSeconds), log));
    if (report.agreement == api::tune::Agreement::kDifferent) {
      Warn({ir::UserError({},
                          "the best candidate's values differ from the "
                          "default's, so the default is kept",
                          "the scheme may amplify rounding errors; if it does "
                          "not, this is a fault in Lamina")});
    }
    const HeldSignals signals;
    LAMINA_RETURN_IF_ERROR(file.Write(report.text));
    LAMINA_RETURN_IF_ERROR(file.Commit());
    if (request_.json) return api::ToJson(report, request_.destination);
    if (request_.quiet) return "";
    return api::tune::ToText(report) + "\n" + Wrote({request_.destination});
  }

  absl::StatusOr<std::string> Plot() const {
    LAMINA_ASSIGN_OR_RETURN(const auto warnings, PlotFile(request_));
    Warn(warnings);
    return Wrote({request_.destination});
  }

  absl::StatusOr<std::string> Convert() const {
    LAMINA_ASSIGN_OR_RETURN(const auto warnings, ConvertFile(request_));
    Warn(warnings);
    return Wrote({request_.destination});
  }

  absl::StatusOr<std::string> Device() const {
    LAMINA_ASSIGN_OR_RETURN(const api::Devices devices, api::ProbeDevices());
    return request_.json ? api::ToJson(devices) : api::ToText(devices);
  }

  absl::StatusOr<std::string> Kernels() const {
    if (request_.file.empty()) return ListKernels(request_.json);
    if (request_.destination.empty())
      return KernelText(request_.file, request_.json);
    LAMINA_ASSIGN_OR_RETURN(const std::string path,
                            CopyKernel(request_.file, request_.destination));
    return Wrote({path});
  }

  std::string Wrote(const std::vector<std::string>& paths) const {
    if (request_.json) return api::FilesToJson(paths);
    if (request_.quiet) return "";
    return absl::StrCat("wrote ", absl::StrJoin(paths, ", "), "\n");
  }

  Request request_;
  runtime::Launcher launcher_;
  runtime::MpiWorld* world_;
  std::string text_;
};

}  // namespace

int Execute(Request request, const std::optional<runtime::Launcher>& launcher) {
  std::shared_ptr<runtime::MpiWorld> world;
  if (launcher && !Runs(request.command) && launcher->rank > 0) return 0;
  if (launcher && Runs(request.command)) {
    const auto joined = runtime::MpiWorld::Join(*launcher);
    if (!joined.ok()) {
      // With no MPI to agree through, one rank speaks for each machine. The
      // launcher may end it as soon as another exits.
      if (launcher->first_on_machine) {
        std::cerr << ir::RenderDiagnostic(joined.status(), "", "") << "\n";
      } else {
        std::this_thread::sleep_for(std::chrono::seconds(1));
      }
      return ExitStatus(joined.status());
    }
    world = *joined;
    if (world->size() > 1) request.options.world = world;
  }
  LeaveNoFilesWhenKilled();
  Shell shell(std::move(request), launcher.value_or(runtime::Launcher{}),
              world && world->size() > 1 ? world.get() : nullptr);
  const absl::StatusOr<std::string> report = shell.Dispatch();
  const absl::Status status =
      report.ok() && world ? world->Leave() : report.status();
  if (!status.ok()) {
    const std::string message = shell.Render(status, "error");
    if (world) world->Fail(ExitStatus(status), message);
    std::cerr << message;
    return ExitStatus(status);
  }
  if (launcher && launcher->rank > 0) return 0;
  if (std::cout << *report << std::flush) return 0;
  std::cerr << "error: cannot write to standard output\n";
  return 1;
}

}  // namespace lamina::driver
