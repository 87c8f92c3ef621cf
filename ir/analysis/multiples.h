// What an index is known to be a multiple of, which decides alignment.
#ifndef LAMINA_IR_ANALYSIS_MULTIPLES_H_
#define LAMINA_IR_ANALYSIS_MULTIPLES_H_

#include <cstdint>
#include <map>
#include <string>

#include "ir/index.h"

namespace lamina::ir {

class Multiples {
 public:
  // Records that `variable` is `start` plus any number of `step`s.
  void Declare(const std::string& variable, const Index& start, int64_t step);

  // The largest power of two, up to 1024, that always divides `index`.
  int64_t Of(const Index& index) const;

 private:
  int64_t OfAtom(const Atom& atom) const;

  std::map<std::string, int64_t> variables_;
};

}  // namespace lamina::ir

#endif  // LAMINA_IR_ANALYSIS_MULTIPLES_H_
