#include "runtime/observer.h"

#include <algorithm>
#include <atomic>
#include <forward_list>
#include <mutex>
#include <vector>

#include "base/fork.h"
#include "base/function_ref.h"
#include "base/report.h"

namespace foothill {
namespace {

using List = std::vector<Observer*>;

std::atomic<const List*> current{nullptr};

// Lists are replaced and never freed, so that reading one takes no lock.
void change_list(FunctionRef<void(List&)> change) {
  static ForkSafe<std::mutex> mutex;
  static auto& versions = *new std::forward_list<List>;
  const std::lock_guard lock(mutex);
  List next = versions.empty() ? List() : versions.front();
  change(next);
  current = &versions.emplace_front(std::move(next));
  has_observers = !versions.front().empty();
}

}  // namespace

std::atomic<bool> has_observers{false};

Observer::~Observer() = default;

void note_failed_observer() noexcept {
  try {
    print_first_of_kind(
        {Severity::kWarning, "checks-incomplete",
         "the host ran out of memory, so later reports and the timeline may be wrong"});
  } catch (...) {
    // There is no room even to say so.
  }
}

void add_observer(Observer* observer) {
  change_list([&](List& list) { list.push_back(observer); });
}

void remove_observer(Observer* observer) {
  change_list([&](List& list) { std::erase(list, observer); });
}

void exchange_observers(std::span<Observer* const> removed, std::span<Observer* const> added) {
  if (std::ranges::equal(removed, added)) return;
  change_list([&](List& list) {
    for (Observer* observer : removed) std::erase(list, observer);
    list.insert(list.end(), added.begin(), added.end());
  });
}

std::span<Observer* const> observers() {
  const List* list = current.load(std::memory_order_acquire);
  return list != nullptr ? std::span(*list) : std::span<Observer* const>();
}

}  // namespace foothill
