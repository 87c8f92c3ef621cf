// Gives each original cluster its entry of the `cire-mode` tuple.
//
//   ('1pass', 'x,y') on three clusters   --->   1pass;  x,y;  x,y
#ifndef LAMINA_SELECTORS_RESOLVER_H_
#define LAMINA_SELECTORS_RESOLVER_H_

#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "ir/location.h"
#include "ir/program.h"
#include "ir/target.h"
#include "selectors/mode.h"

namespace lamina::selectors {

class ModeTuple {
 public:
  // Checks every entry, used or not, against the other options and the target.
  // A fault points into the program's text or, for a mode that came from a
  // flag, shows the string above a caret of its own.
  static absl::StatusOr<ModeTuple> Parse(const ir::Options& options,
                                         const ir::Target& target);

  // Null if the user gave no mode. The location is the whole string's.
  const ir::Located<Mode>* ForCluster(int cluster) const;

  // A warning that names the entries beyond a program's `clusters`, if any.
  std::optional<absl::Status> UnusedEntries(int clusters) const;

 private:
  std::vector<ir::Located<Mode>> modes_;
};

}  // namespace lamina::selectors

#endif  // LAMINA_SELECTORS_RESOLVER_H_
