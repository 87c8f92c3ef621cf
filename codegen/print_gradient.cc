#include "codegen/print_gradient.h"

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "codegen/codegen.h"
#include "codegen/names.h"
#include "codegen/prelude/gradient_buffers_text.h"
#include "codegen/prelude/gradient_text.h"
#include "codegen/print_expr.h"
#include "codegen/writer.h"
#include "ir/module.h"
#include "ir/scalar_type.h"
#include "runtime/step/binomial_text.h"

namespace lamina::codegen {
namespace {

using absl::StrCat;

constexpr std::string_view kHostText = R"(#ifndef LAMINA_GRADIENT_HOST_
#define LAMINA_GRADIENT_HOST_
/* Each function returns 0 to go on. Buffers are in host memory, include the
   padding, and last only for the call. `frame` is -1 unless the name is that of
   a field with `save=`, whose frames come one at a time and in no fixed order.
   Zero the struct before filling it in. */
typedef struct lamina_gradient_host {
  void* context;
  /* Fills one level of an input. It may be asked for a frame more than once. */
  int (*input)(void* context, const char* name, int32_t level, int64_t frame,
               const lamina_buffer* values);
  /* Is shown an output, and writes the objective's derivative by it over zeros. */
  int (*seed)(void* context, const char* name, int32_t level, int64_t frame,
              const lamina_buffer* output, const lamina_buffer* seed);
  /* A parameter's gradient has rank 0. */
  int (*gradient)(void* context, const char* name, int32_t level, int64_t frame,
                  const lamina_buffer* values);
  /* A bound on the programs, the tape and the checkpoints. 0: that of --memory. */
  double memory_bytes;
  /* As for `create`, and may be null. */
  const lamina_host* device;
  /* Null, or for each point set null or a path of setup->steps, as for move_points. */
  const double* const* paths;
} lamina_gradient_host;
#endif
)";

// The calls of runtime/step/step.h that lamina_program lacks.
constexpr std::string_view kTapeCallsText = R"(
struct lamina_tape_calls {
  bool on_gpu;
  lamina_host (*host)(const lamina_host* given);
  int (*advance)(lamina_state*, int64_t first, int64_t last);
  int (*peek)(lamina_state*, const char* name, int32_t level, lamina_buffer*);
  int64_t (*checkpoint_bytes)(lamina_state*);
  int (*save)(lamina_state*, void* checkpoint);
  int (*restore)(lamina_state*, const void* checkpoint);
  int64_t (*frame_bytes)(lamina_state*, const char* name);
  int (*lend_frames)(lamina_state*, const char* name, char* frames, int64_t first, bool stale);
  void (*watch_passes)(lamina_state*, int (*)(void*, int repeat, int64_t pass, bool after), void*);
  const double* (*path)(lamina_state*, int points, int64_t* steps);
};
)";

std::string Text(const std::string& name) {
  return name.empty() ? "nullptr" : Quoted(name);
}
std::string Text(const std::vector<int>& axes) {
  return StrCat("{", axes.size(), ", {", absl::StrJoin(axes, ", "), "}}");
}
std::string Text(bool flag) { return flag ? "true" : "false"; }
std::string Text(int number) { return StrCat(number); }
std::string Text(int64_t number) { return StrCat(number); }

template <typename... Members>
std::string Entry(const Members&... members) {
  return StrCat("{", absl::StrJoin({Text(members)...}, ", "), "}");
}

std::string Text(const GradientWiring::Link& l) {
  return StrCat("{", Text(l.name), ", from::", l.origin, ", ", Text(l.source),
                ", ", l.level, ", ", l.ahead, ", ", l.set, "}");
}
std::string Text(const GradientWiring::Output& o) {
  return Entry(o.name, o.level, o.has_rows, o.profile);
}
std::string Text(const GradientWiring::Taped& t) {
  return Entry(t.name, t.period, t.repeat);
}
std::string Text(const GradientWiring::Relay& r) {
  return Entry(r.name, r.to, r.repeat, r.from_row);
}
std::string Text(const GradientWiring::Frames& f) {
  return Entry(f.name, f.period, f.is_given, f.is_output, f.is_asked, f.adjoint,
               f.sum);
}
std::string Text(const GradientWiring::Part& g) {
  return Entry(g.name, g.level, g.part, g.times, g.in_reverse, g.is_parameter,
               g.profile);
}

void PrintWiring(const GradientWiring& w, Writer& out) {
  std::vector<std::string> members;
  const auto list = [&](std::string_view type, std::string_view name,
                        const auto& entries) {
    out.Open("static ", type, " const ", name, "[] =");
    for (const auto& entry : entries) out.Line(Text(entry), ",");
    out.Line("{},");
    out.Close(";");
    members.emplace_back(name);
  };
  list("transfer", "forward_links", w.forward);
  list("transfer", "reverse_links", w.reverse);
  list("transfer", "finish_links", w.finish);
  list("output", "outputs", w.outputs);
  list("taped", "tape", w.tape);
  list("relay", "relays", w.relays);
  list("framed", "frames", w.frames);
  list("gradient_part", "gradients", w.gradients);
  list("const char*", "feedback", w.feedback);
  list("int", "repeats", w.repeats);
  members.insert(
      members.end(),
      {StrCat(w.repeats.size()), Text(w.grid_field),
       StrCat("{", absl::StrJoin(w.least_shape, ", "), "}"),
       StrCat("{", absl::StrJoin(w.most_shape, ", "), "}"),
       w.memory ? Literal(*w.memory, ir::ScalarType::kFloat64) : "HUGE_VAL",
       Text(w.backward), Text(w.can_stop), Text(w.real_bytes), Text(w.axes),
       Text(w.sets)});
  out.Line(out.List("const wiring w = {", members), "};");
}

}  // namespace

std::vector<File> GenerateGradientFiles(const GradientWiring& wiring,
                                        std::string_view name) {
  const auto stem = [name](std::string_view suffix) {
    return Identifier(StrCat(name, suffix));
  };
  const std::string function = stem("_gradient");
  const std::string signature =
      StrCat("int ", function,
             "(const lamina_setup* setup, const lamina_gradient_host* host)");
  std::string inputs, outputs;
  for (const GradientWiring::Link& link : wiring.forward) {
    if (link.origin == "input" && link.level == 0)
      absl::StrAppend(&inputs, " ", link.name);
  }
  for (const GradientWiring::Output& output : wiring.outputs)
    absl::StrAppend(&outputs, " ", output.name);
  for (const GradientWiring::Frames& frames : wiring.frames) {
    if (frames.is_given) absl::StrAppend(&inputs, " ", frames.name);
    if (frames.is_output) absl::StrAppend(&outputs, " ", frames.name);
  }

  Writer header;
  const std::string guard =
      StrCat("LAMINA_PROGRAM_", absl::AsciiStrToUpper(function), "_H_");
  header.Comment(StrCat("A gradient, generated by Lamina. `setup` is that of ",
                        stem("_forward"), "_program()."));
  header.Comment("  inputs:" + inputs);
  header.Comment("  outputs:" + outputs);
  header.Line("#ifndef ", guard, "\n#define ", guard, "\n\n#include \"",
              stem("_forward"), ".h\"\n");
  header.Paste(kHostText);
  header.Line(
      "/* Returns a lamina_result. */\n#ifdef __cplusplus\nextern "
      "\"C\"\n#endif\n",
      signature, ";\n\n#endif");

  Writer out;
  out.Comment(
      "Generated by Lamina. Build it as C++17, and link it with the three "
      "programs.");
  for (const char* suffix : {"_gradient", "_reverse", "_finish"})
    out.Line("#include \"", stem(suffix), ".h\"");
  out.Line(
      "\n#include <stdlib.h>\n#include <string.h>\n\n#include "
      "<initializer_list>\n");
  for (const std::string_view text : {step::kBinomialText, kTapeCallsText,
                                      kGradientBuffersText, kGradientText})
    out.Paste(text);
  constexpr std::array<std::string_view, 3> kParts = {"forward", "reverse",
                                                      "finish"};
  for (const std::string_view part : kParts)
    out.Line("extern \"C\" const lamina_tape_calls ", stem(StrCat("_", part)),
             "_tape_calls;");
  out.Open("\nextern \"C\" ", signature);
  PrintWiring(wiring, out);
  for (const std::string_view part : kParts) {
    const std::string own = stem(StrCat("_", part));
    out.Line("run ", part, " = {", own, "_program(), &", own, "_tape_calls};");
  }
  out.Line("return gradient_run(w, *host, forward, reverse, finish)(*setup);");
  out.Close();
  return {{function + ".h", header.text()}, {function + ".cc", out.text()}};
}

std::vector<File> GenerateGradientPart(const ir::Module& module,
                                       std::string_view name) {
  const bool gpu = module.target.is_gpu();
  Writer out;
  out.Paste(kTapeCallsText);
  std::vector<std::string> members = {Text(gpu)};
  for (const char* call : {gpu ? "cuda_host" : "CpuHost", "Advance",
                           "PeekBuffer", "CheckpointBytes", "Save", "Restore",
                           "FrameBytes", "LendFrames", "WatchPasses", "PathOf"})
    members.push_back(StrCat("lamina::step::", call));
  out.Line(out.List(StrCat("extern \"C\" const lamina_tape_calls ",
                           Identifier(name), "_tape_calls = {"),
                    members),
           "};");
  std::vector<File> files = GenerateFiles(module, name);
  files.back().text += out.text();
  return files;
}

}  // namespace lamina::codegen
