#include "codegen/print_helpers.h"

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_split.h"
#include "codegen/prelude/gpu_copy_text.h"
#include "codegen/prelude/gpu_finite_text.h"
#include "codegen/prelude/gpu_waves_text.h"
#include "codegen/writer.h"
#include "ir/module.h"

namespace lamina::codegen {

std::vector<Helper> HelpersOf(const ir::Module& module) {
  if (!module.target.is_gpu()) return {};
  std::vector<Helper> helpers = {
      {"find_not_finite", kGpuFiniteText,
       "const unsigned* words, i64 count, int stride, unsigned exponents, "
       "int* found"}};
  const bool skips = module.SkipsZeros();
  if (skips || module.target.distributed) {
    helpers.push_back({"copy_box", kGpuCopyText,
                       "char* to, i64 to_plane, i64 to_row, const char* from, "
                       "i64 from_plane, i64 from_row, i64 count, "
                       "i64 rows, i64 length, int bytes"});
  }
  if (skips)
    helpers.push_back(
        {"find_waves", kGpuWavesText, "const char* data, lamina_scan scan"});
  return helpers;
}

void PrintHelper(const Helper& helper, const std::string& symbol, Writer& out) {
  std::vector<std::string> names;
  for (const std::string_view one : absl::StrSplit(helper.parameters, ','))
    names.emplace_back(one.substr(one.rfind(' ') + 1));
  out.Paste(helper.text);
  out.Line("LAMINA_KERNEL(256, 1)");
  out.Open(symbol, "(", helper.parameters, ")");
  out.Line(out.List(helper.name + "(", names), ");");
  out.Close();
  out.Line("LAMINA_EXPORT_KERNEL(", symbol, ")\n");
}

}  // namespace lamina::codegen
