#include "loops/variants.h"

#include <algorithm>

#include "base/error.h"
#include "loops/elementwise/copy.h"
#include "opbase/steps.h"

namespace foothill {

Work in_place(const Operand& self, FunctionRef<Work(const Operand& source)> plan) {
  if (Work work = plan(self); work.in_place) return work;
  Steps steps;
  const Operand source = steps.temporary(self.shape(), self.dtype);
  steps.add(plan_copy(self, source));
  steps.add(plan(source));
  return steps.finish();
}

Work for_each_member(std::initializer_list<ListSize> lists, FunctionRef<Work(size_t)> plan) {
  const ListSize& first = *lists.begin();
  for (const ListSize& list : lists) {
    if (list.size != first.size) {
      refuse("{} has {} entries, but it must have {}, as {} does", list.name, list.size, first.size,
             first.name);
    }
  }
  std::vector<Work> members;
  members.reserve(first.size);
  try {
    while (members.size() < first.size) members.push_back(plan(members.size()));
  } catch (const Error& refusal) {
    throw refusal.within(text("entry {} of the lists", members.size()));
  }
  const bool all_in_place = std::ranges::all_of(members, &Work::in_place);
  Work work = in_turn(std::move(members));
  work.in_place = all_in_place;
  return work;
}

}  // namespace foothill
