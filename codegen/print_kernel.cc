#include "codegen/print_kernel.h"

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/str_cat.h"
#include "codegen/names.h"
#include "codegen/print_expr.h"
#include "codegen/writer.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/kernel.h"
#include "ir/loop.h"
#include "ir/module.h"
#include "ir/plan.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/stage.h"
#include "ir/statement.h"

namespace lamina::codegen {
namespace {

using absl::StrCat;
using ir::Expr;
using ir::Index;
using Space = Names::Space;

bool IsAligned(Expr access) { return access.op() == ir::Op::kAlignedRead; }

const ir::For* ParallelLoop(const ir::Stmt& statement) {
  const auto* loop = statement.As<ir::For>();
  return loop != nullptr && loop->kind == ir::LoopKind::kParallel ? loop
                                                                  : nullptr;
}

// Whether every thread can run the whole function.
bool IsOneParallelLoop(const ir::Block& body) {
  return !body.empty() && ParallelLoop(body.back()) != nullptr &&
         std::all_of(body.begin(), body.end() - 1, [](const ir::Stmt& s) {
           return s.As<ir::LetIndex>() != nullptr;
         });
}

class KernelPrinter {
 public:
  KernelPrinter(int function, const ir::Module& module, Writer& out)
      : function_(module.functions[function]),
        merged_(module.MergedLaunchOf(function)),
        module_(module),
        out_(out),
        type_(function_.kernel.stage.type),
        gpu_(module.target.is_gpu()),
        print_(type_, names_) {}

  std::vector<Variable> Print(const std::string& symbol) {
    for (const std::string& line : function_.kernel.fused_description)
      out_.Comment(line);
    for (const std::string& line : function_.kernel.stage.description)
      out_.Comment(line);
    NoteSharedLevels();
    DeclareParameters();
    std::vector<Variable> arguments = scope_;
    if (HasTwoCopies()) out_.Line("template <bool kUsualShape>");
    if (merged_ != nullptr) {
      Declare(Space::kInteger, ToString(ir::MergedLaunch::BlockOfPart()),
              "int");
      out_.Line("LAMINA_DEVICE void");
    } else if (gpu_) {
      const auto& threads = function_.threads;
      out_.Line("LAMINA_KERNEL(", threads[0] * threads[1] * threads[2], ", ",
                function_.kernel.min_blocks, ")");
    }
    out_.Open(out_.List(StrCat(gpu_ ? "" : "__attribute__((noinline)) void ",
                               symbol, "("),
                        Parameters()),
              ")");
    std::set<int> widths;
    ir::Block body = function_.body;
    ForEachStatement(body, [&](ir::Stmt& statement) {
      if (const auto* lanes = statement.As<ir::Lanes>())
        widths.insert(lanes->count);
    });
    for (const int width : widths) {
      out_.Line("using ", VectorTypeName(type_, width), " = vector<",
                TypeName(type_), ", ", width, ">;");
    }
    if (!gpu_) out_.Line("const flush_denormals flush;");
    forked_ = IsOneParallelLoop(body);
    for (const auto& [name, value] : function_.usual_values)
      out_.Line("if (kUsualShape) ", names_.Of(Space::kInteger, name), " = ",
                value, ";");
    if (!function_.tensor_maps.empty()) {
      out_.Line("lamina_tensor_copier lamina_copier(lamina_shared_memory() + ",
                function_.tensor_barrier, ");");
    }
    Statements(function_.body);
    out_.Close();
    if (!gpu_) {
      PrintEntry(symbol);
    } else if (merged_ == nullptr) {
      out_.Line("LAMINA_EXPORT_KERNEL(", symbol, ")");
    }
    out_.Line();
    return arguments;
  }

  void operator()(const ir::For& loop) {
    if (loop.kind == ir::LoopKind::kParallel) return Parallel(loop);
    const size_t outside = scope_.size();
    if (loop.granule > 0) {
      out_.Open();
      DeclareTilings({&loop}, "1, 0");
    }
    // A stencil's plan has budgeted the registers of one iteration.
    if (gpu_ && loop.kind == ir::LoopKind::kSerial &&
        function_.kernel.sweep.padded) {
      out_.Line("#pragma unroll 1");
    }
    if (loop.kind == ir::LoopKind::kUnrolled) {
      out_.Line(gpu_
                    ? "#pragma unroll"
                    : StrCat("#pragma GCC unroll ",
                             CeilDiv(loop.range.size(), loop.step).constant()));
    }
    const std::string index = Declare(Space::kInteger, loop.index);
    const std::string begin = print_.Integer(loop.range.begin);
    const std::string end = print_.Integer(loop.range.end);
    out_.Open("for (", gpu_ ? "int " : "i64 ", index, " = ", begin, "; ", index,
              " < ", end, "; ",
              loop.granule > 0 ? StrCat(index, " += ", StepOf(loop))
              : loop.step == 1 ? "++" + index
                               : StrCat(index, " += ", loop.step),
              ")");
    Body(loop.body);
    out_.Close();
    if (loop.granule > 0) out_.Close();
    scope_.resize(outside);
  }

  void operator()(const ir::Lanes& lanes) {
    out_.Open();
    Vectors(lanes);
    out_.Close();
  }

  void operator()(const ir::If& branch) {
    if (branch.condition.empty()) {
      out_.Open();
    } else {
      out_.Open("if (", print_.Condition(branch.condition), ")");
    }
    Body(branch.body);
    if (!branch.otherwise.empty()) {
      out_.Else();
      Body(branch.otherwise);
    }
    out_.Close();
  }

  void operator()(const ir::LetIndex& let) {
    const bool wide = !gpu_ || std::ranges::any_of(
                                   module_.bindings, [&](const ir::Binding& b) {
                                     return b.wide && let.value.Uses(b.name);
                                   });
    const std::string value = print_.Integer(let.value);
    out_.Line("const ", wide ? "i64 " : "int ",
              Declare(Space::kInteger, let.name), " = ", value, ";");
  }

  void operator()(const ir::LetValue& let) {
    out_.Line("const ", print_.Define(let.name, let.value), ";");
    Declare(Space::kReal, let.name);
  }

  void operator()(const ir::Allocate& allocate) {
    print_.DeclareMemory(allocate.name, allocate.type);
    const std::string name = Declare(Space::kMemory, allocate.name);
    const std::string_view type = TypeName(allocate.type);
    if (allocate.space == ir::Allocate::Space::kStack) {
      out_.Line(gpu_ ? "" : "alignas(64) ", type, " ", name, "[",
                allocate.elements.constant(), "];");
      if (!gpu_ && StaysInMemory(allocate))
        out_.Line("keep_stores(", name, ");");
      return;
    }
    const std::string_view memory =
        gpu_ ? "lamina_shared_memory()" : "team.own_scratch()";
    out_.Line(type, "* const ", name, " = (", type, "*)(", memory, " + ",
              print_.Integer(allocate.offset), ");");
  }

  void operator()(const ir::Store& store) {
    const std::string element = print_.Element(store.target);
    if (store.mode == ir::Store::Mode::kAtomicAdd) {
      out_.Line("lamina_atomic_add(&", element, ", ", print_.Value(store.value),
                ");");
      return;
    }
    const bool adds = store.mode == ir::Store::Mode::kAdd;
    const Expr value = adds ? store.target + store.value : store.value;
    const ir::ScalarType type = print_.TypeOf(store.target);
    const Index stride = print_.Stride(store.target);
    const std::string mask = store.masked ? print_.Mask() : "";
    if (lanes_ == nullptr || (adds && stride == 0)) {
      std::string text = print_.Value(lanes_ == nullptr ? value : store.target);
      if (lanes_ != nullptr)
        absl::StrAppend(&text, " + sum(", print_.Vector(store.value), mask,
                        ")");
      out_.Line(element, " = ",
                type == type_ ? text : StrCat(TypeName(type), "(", text, ")"),
                ";");
    } else if (print_.IsContiguous(store.target)) {
      const bool owns_lanes =
          !gpu_ && function_.kernel.sweep.owns_vectors && !lanes_->masked_loads;
      out_.Line(IsAligned(store.target) ? "store_aligned(&"
                : store.masked && owns_lanes && type == type_ ? "store_own(&"
                                                              : "store(&",
                element, ", ", print_.Vector(value), mask, ");");
    } else {
      const std::string step = print_.Integer(stride);
      out_.Line("scatter(&", element, ", ", step, ", ", print_.Vector(value),
                mask, ");");
    }
  }

  void operator()(const ir::AsyncCopy& copy) {
    const std::string to = print_.Element(copy.target);
    const std::string from = print_.Element(copy.source);
    if (lanes_ == nullptr) {
      out_.Line("lamina_copy_async<", Bytes(print_.TypeOf(copy.target)), ">(&",
                to, ", &", from, ");");
      return;
    }
    const std::string mask = lanes_->masked_loads ? print_.Mask() : "";
    if (IsAligned(copy.target) && IsAligned(copy.source)) {
      out_.Line("copy_async_aligned<", VectorType(), ">(&", to, ", &", from,
                mask, ");");
    } else {
      const std::string to_stride = print_.Integer(print_.Stride(copy.target));
      out_.Line("copy_async<", VectorType(), ">(&", to, ", ", to_stride, ", &",
                from, ", ", print_.Integer(print_.Stride(copy.source)), mask,
                ");");
    }
  }

  void operator()(const ir::TensorCopy& copy) {
    const ir::TensorMap& map = function_.tensor_maps[copy.map];
    int64_t bytes = Bytes(print_.TypeOf(copy.target));
    for (const int64_t side : map.box) bytes *= side;
    std::vector<std::string> arguments = {"&" + print_.Element(copy.target),
                                          StrCat(bytes),
                                          names_.Of(Space::kMemory, map.name)};
    for (const Index& index : std::views::reverse(copy.first))
      arguments.push_back(print_.Integer(index));
    out_.Line(out_.List("lamina_copier.start(", arguments), ");");
  }

  void operator()(ir::Sync sync) {
    if (sync != ir::Sync::kWaitForCopies) {
      out_.Line(sync == ir::Sync::kBarrier ? "lamina_barrier();"
                                           : "lamina_commit_copies();");
      return;
    }
    if (!function_.tensor_maps.empty()) out_.Line("lamina_copier.wait();");
    if (std::ranges::count(function_.kernel.caches, ir::CopyKind::kAsync,
                           &ir::Cache::copy) > 0)
      out_.Line("lamina_wait_copies<0>();");
  }

  void operator()(const ir::SharedUse& /*use*/) {
    CHECK(false) << "barriers have not been placed";
  }

  void operator()(const ir::Fetch& fetch) {
    out_.Line("lamina_prefetch(&", print_.Element(fetch.read), ");");
  }

 private:
  // Whether it is too large for registers, or is filled by a real loop.
  bool StaysInMemory(const ir::Allocate& allocate) const {
    constexpr int64_t kMostInRegisters = 512;
    const ir::Cache* cache = ir::Find(function_.kernel.caches, allocate.name);
    return allocate.elements.constant() > kMostInRegisters ||
           (cache != nullptr &&
            std::ranges::any_of(cache->fill.loops, [](const ir::Loop& loop) {
              return loop.kind == ir::LoopKind::kSerial && loop.trips() != 1;
            }));
  }

  bool HasTwoCopies() const { return !function_.usual_values.empty(); }

  std::string StepOf(const ir::For& loop) {
    return names_.Of(Space::kInteger, ir::StepName(loop.index));
  }

  // A name that a forked loop must be handed.
  std::string Declare(Space space, const std::string& name,
                      std::string type = "auto") {
    const std::string& identifier = names_.Of(space, name);
    if (std::ranges::count(scope_, identifier, &Variable::name) == 0)
      scope_.push_back({std::move(type), identifier});
    return identifier;
  }

  // The loop and the parallel ones directly inside it share the threads. Where
  // serial code surrounds them, they become a function of all that is in scope:
  // captured values would be loaded again after every store.
  void Parallel(const ir::For& outer) {
    std::vector<const ir::For*> loops = {&outer};
    while (loops.back()->body.size() == 1 &&
           ParallelLoop(loops.back()->body[0]) != nullptr)
      loops.push_back(ParallelLoop(loops.back()->body[0]));
    const size_t outside = scope_.size();
    if (!forked_) {
      out_.Open(out_.List("team.fork([](", Parameters()), ")");
      out_.Line("const flush_denormals flush;");
    }
    const std::string tilings =
        DeclareTilings(loops, "team.size, team.halvings");
    const std::string share = names_.Of(Space::kMemory, outer.index + ".share");
    out_.Open("for (lamina_share<", loops.size(), "> ", share, "(", tilings,
              ", team); ", share, ".left > 0; ", share, ".next())");
    for (int i = 0; i < loops.size(); ++i)
      out_.Line("const i64 ", names_.Of(Space::kInteger, loops[i]->index),
                " = ", share, ".at[", i, "];");
    Body(loops.back()->body);
    out_.Close();
    scope_.resize(outside);
    if (forked_) return;
    std::string arguments;
    for (const Variable& variable : scope_)
      absl::StrAppend(&arguments, ", ", variable.name);
    out_.Close(arguments + ");");
  }

  // Gives the name of the loops' list, and balances those whose steps are open.
  std::string DeclareTilings(const std::vector<const ir::For*>& loops,
                             std::string_view team) {
    std::vector<std::string> tilings;
    tilings.reserve(loops.size());
    for (const ir::For* loop : loops) {
      const std::string begin = print_.Integer(loop->range.begin);
      tilings.push_back(
          StrCat("{", begin, ", ", print_.Integer(loop->range.size()), ", ",
                 loop->step, ", ",
                 loop->granule > 0 ? loop->granule : loop->step, "}"));
    }
    const std::string list =
        names_.Of(Space::kMemory, loops.front()->index + ".tilings");
    out_.Line(out_.List(StrCat("lamina_tiling ", list, "[] = {"), tilings),
              "};");
    if (std::ranges::any_of(loops, &ir::For::granule))
      out_.Line("lamina_balance(", list, ", ", loops.size(), ", ", team, ");");
    for (int i = 0; i < loops.size(); ++i) {
      if (loops[i]->granule == 0) continue;
      out_.Line("const i64 ",
                Declare(Space::kInteger, ir::StepName(loops[i]->index)), " = ",
                list, "[", i, "].step;");
    }
    return list;
  }

  // What runtime/step calls: a lamina::step::CpuKernel.
  void PrintEntry(const std::string& symbol) {
    const std::string chosen =
        HasTwoCopies()
            ? StrCat("(usual ? ", symbol, "<true> : ", symbol, "<false>)")
            : symbol;
    std::vector<std::string> arguments;
    if (forked_) arguments.push_back(chosen);
    for (int i = 0; i < scope_.size(); ++i)
      arguments.push_back(StrCat("*(", scope_[i].type, "*)arguments[", i, "]"));
    if (!forked_) arguments.emplace_back("team");
    out_.Open("void run_", symbol,
              "([[maybe_unused]] void** arguments, const void* share)");
    out_.Line("thread_team team;");
    out_.Line("__builtin_memcpy(&team, share, sizeof team);");
    if (HasTwoCopies()) out_.Line("bool usual = true;");
    for (const auto& [name, value] : function_.usual_values) {
      const auto place =
          std::ranges::find(scope_, names_.Of(Space::kInteger, name),
                            &Variable::name) -
          scope_.begin();
      out_.Line("usual &= *(i64*)arguments[", place, "] == ", value, ";");
    }
    out_.Line(out_.List(forked_ ? "team.fork(" : chosen + "(", arguments),
              ");");
    out_.Close();
  }

  std::string VectorType() const {
    return VectorTypeName(type_, lanes_->count);
  }

  void NoteSharedLevels() {
    for (const ir::Pointer& pointer : function_.pointers) {
      const ir::Buffer& buffer = module_.allocations[pointer.allocation].buffer;
      const ir::Field* field = ir::Find(module_.program.fields, buffer.name);
      if (function_.phase == ir::Function::Phase::kStep && pointer.written &&
          field != nullptr && field->time_order == buffer.slots &&
          pointer.level == 1 % buffer.slots) {
        out_.Comment(StrCat(pointer.name, " holds the oldest level of ",
                            buffer.name, " until the new one overwrites it."));
      }
    }
  }

  // A GPU reads through a cache that sees no writes where a pointer is both
  // const and restricted.
  bool IsWrittenInTheLaunch(int allocation) const {
    if (merged_ == nullptr) return false;
    for (const ir::MergedLaunch::Part& part : merged_->parts) {
      for (const ir::Pointer& p : module_.functions[part.function].pointers) {
        if (p.written && p.allocation == allocation) return true;
      }
    }
    return false;
  }

  void DeclareParameters() {
    for (const ir::Pointer& pointer : function_.pointers) {
      const ir::ScalarType type =
          module_.allocations[pointer.allocation].buffer.type;
      print_.DeclareMemory(pointer.name, type);
      if (gpu_) print_.DeclareCounted(pointer.name);
      const std::string name = Declare(
          Space::kMemory, pointer.name,
          StrCat(pointer.written ? "" : "const ",
                 type == ir::ScalarType::kInt32 ? "int" : TypeName(type), "*"));
      if (!pointer.written && IsWrittenInTheLaunch(pointer.allocation))
        unrestricted_.insert(name);
    }
    for (const std::string& name : function_.integers)
      Declare(Space::kInteger, name, module_.IsWide(name) ? "i64" : "int");
    for (const std::string& name : function_.scalars)
      Declare(Space::kReal, name,
              std::string(TypeName(function_.TypeOfScalar(name))));
    for (const ir::TensorMap& map : function_.tensor_maps)
      Declare(Space::kMemory, map.name, "LAMINA_TENSOR_MAP");
  }

  std::vector<std::string> Parameters() const {
    std::vector<std::string> parameters;
    parameters.reserve(scope_.size() + 1);
    for (const auto& [type, name] : scope_)
      parameters.push_back(
          StrCat(type,
                 type.ends_with('*') && !unrestricted_.contains(name)
                     ? " __restrict__ "
                     : " ",
                 name));
    if (!gpu_) parameters.emplace_back("[[maybe_unused]] thread_team team");
    return parameters;
  }

  void Statements(const ir::Block& block) {
    const size_t outside = scope_.size();
    for (const ir::Stmt& statement : block) std::visit(*this, statement.node);
    scope_.resize(outside);
  }

  // Lanes that fill a pair of braces need none of their own.
  void Body(const ir::Block& block) {
    const ir::Lanes* lanes =
        block.size() == 1 ? block.front().As<ir::Lanes>() : nullptr;
    if (lanes != nullptr) {
      Vectors(*lanes);
    } else {
      Statements(block);
    }
  }

  void Vectors(const ir::Lanes& lanes) {
    const size_t outside = scope_.size();
    if (lanes.first != Index::Variable(lanes.index))
      (*this)(ir::LetIndex{lanes.index, lanes.first});
    print_.SetLanes(lanes_ = &lanes);
    Statements(lanes.body);
    print_.SetLanes(lanes_ = nullptr);
    scope_.resize(outside);
  }

  const ir::Function& function_;
  const ir::MergedLaunch* const merged_;
  const ir::Module& module_;
  Writer& out_;
  const ir::ScalarType type_;
  const bool gpu_;
  Names names_;
  ExprPrinter print_;
  const ir::Lanes* lanes_ = nullptr;
  std::vector<Variable> scope_;
  std::set<std::string> unrestricted_;
  bool forked_ = false;  // Every thread runs the whole function.
};

}  // namespace

std::vector<Variable> PrintKernel(int function, const std::string& symbol,
                                  const ir::Module& module, Writer& out) {
  return KernelPrinter(function, module, out).Print(symbol);
}

}  // namespace lamina::codegen
