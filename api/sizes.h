// What a module's run-time integers come to under some bindings.
#ifndef LAMINA_API_SIZES_H_
#define LAMINA_API_SIZES_H_

#include <functional>
#include <map>
#include <string>

#include "ir/bindings.h"
#include "ir/index.h"
#include "ir/module.h"
#include "ir/stage.h"

namespace lamina::api {

// Results are doubles, since a size that nothing allocates may be absurd.
class Sizes {
 public:
  Sizes(const ir::Module& module, const ir::Bindings& bindings);

  // NaN for an index that depends on a loop or a table.
  double Of(const ir::Index& index) const;

  // How many points a stage's box has.
  double Points(const ir::Stage& stage) const;

 private:
  double Of(const ir::Atom& atom) const;

  std::map<std::string, double, std::less<>> values_;
};

}  // namespace lamina::api

#endif  // LAMINA_API_SIZES_H_
