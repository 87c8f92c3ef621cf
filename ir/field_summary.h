// What the fields in an expression imply for a stencil applied to it.
#ifndef LAMINA_IR_FIELD_SUMMARY_H_
#define LAMINA_IR_FIELD_SUMMARY_H_

#include <algorithm>
#include <array>
#include <cstdint>

#include "ir/expr.h"
#include "ir/program.h"

namespace lamina::ir {

class FieldSummary {
 public:
  FieldSummary() = default;  // Of an expression with no field.
  explicit FieldSummary(const Field& field) : space_order_(field.space_order) {
    for (int axis = 0; axis < kMaxAxes; ++axis) {
      // A profile lies everywhere along its other axes.
      if (!field.axes.empty() && std::ranges::count(field.axes, axis) == 0)
        continue;
      exposed_[axis] = all_[axis] = {
          field.time_order > 0 ? Rank::kTimeVarying : Rank::kStatic,
          field.staggered[axis]};
    }
  }

  // Adds the fields of what comes next in the source.
  void Append(const FieldSummary& later) {
    if (later.empty()) return;
    mixed_ |= later.mixed_;
    space_order_ = std::min(SpaceOrder(later.space_order_), later.space_order_);
    for (int axis = 0; axis < kMaxAxes; ++axis) {
      mixed_ |= all_[axis].Differs(later.all_[axis]);
      exposed_[axis].Append(later.exposed_[axis]);
      all_[axis].Append(later.all_[axis]);
    }
  }

  // Puts the fields inside a derivative or an interpolation along `axis`.
  void Enclose(int axis) { exposed_[axis] = {}; }

  bool empty() const { return space_order_ == 0; }
  bool time_varying() const { return all_[0].rank == Rank::kTimeVarying; }

  // The lowest space_order.
  int SpaceOrder(int if_empty) const {
    return empty() ? if_empty : space_order_;
  }

  // Whether the expression's lattice is the half cells of `axis`.
  bool IsHalf(int axis, bool if_empty) const {
    if (exposed_[axis].rank != Rank::kNone) return exposed_[axis].half;
    return all_[axis].rank == Rank::kNone ? if_empty : all_[axis].half;
  }

  // The location that all the fields share, else the nodes.
  Lattice Common() const {
    return mixed_ ? Lattice{}
                  : Lattice{all_[0].half, all_[1].half, all_[2].half};
  }

 private:
  enum class Rank : uint8_t { kNone, kStatic, kTimeVarying };
  // The first field of the highest rank.
  struct Leader {
    Rank rank = Rank::kNone;
    bool half = false;
    bool Differs(Leader other) const {
      return rank != Rank::kNone && other.rank != Rank::kNone &&
             half != other.half;
    }
    void Append(Leader later) {
      if (later.rank > rank) *this = later;
    }
  };

  std::array<Leader, kMaxAxes> exposed_ = {};
  std::array<Leader, kMaxAxes> all_ = {};
  bool mixed_ = false;
  int space_order_ = 0;
};

}  // namespace lamina::ir

#endif  // LAMINA_IR_FIELD_SUMMARY_H_
