// An operator writes the same bytes twice, so which value stays is left open.
#include "check/finding.h"
#include "check/observers.h"
#include "check/operand_index.h"
#include "runtime/task.h"

namespace foothill::check {
namespace {

// Two elements that share a place still do when both are moved until one is first on an axis.
bool overlaps_itself(const View& view) {
  if (bits_of(view.dtype) % 8 != 0 || !view.may_overlap_itself()) return false;
  for (int axis = 0; axis < view.rank; ++axis) {
    if (view.dims[axis] == 1) continue;
    View first = view;
    first.dims[axis] = 1;
    View rest = view;
    rest.dims[axis] -= 1;
    rest.offset += view.strides[axis];
    if (Footprint(first, 0).overlaps(Footprint(rest, 0))) return true;
  }
  return false;
}

bool writes_all(const OperandUse& operand) {
  return is_output(operand.access) && !operand.is_only_bound();
}

void report_overlap(const Submission& task, const OperandUse& output, const OperandUse& other) {
  report({Check::kOutputOverlap, task.site, output.name}, [&] {
    return Finding{text("{} overlaps {}, so a device may keep either value", describe(output),
                        &other == &output ? "itself" : describe(other))}
        .about(output.home);
  });
}

class OutputOverlapCheck : public Observer {
  void on_submit(const Task& task, StreamId /*stream*/) override {
    const Submission& given = *task.submission();
    if (given.kind != TaskKind::kOperator) return;
    std::optional<OperandIndex> outputs;
    if (std::ranges::count_if(given.operand_uses, writes_all) > 1) {
      outputs.emplace(given, &writes_all);
    }
    for (const OperandUse& output : given.operand_uses) {
      if (!writes_all(output) || output.home.id == 0) continue;
      if (overlaps_itself(output.view)) report_overlap(given, output, output);
      if (!outputs) continue;
      // An output is reported with one of those before it, however many it overlaps.
      outputs->for_each_overlapping(output, [&](const OperandUse& other) {
        if (&other >= &output) return true;
        report_overlap(given, output, other);
        return false;
      });
    }
  }
};

}  // namespace

Observer& output_overlap_check() {
  static Observer& instance = *new OutputOverlapCheck;
  return instance;
}

}  // namespace foothill::check
