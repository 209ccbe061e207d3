#include "runtime/observer.h"

#include <atomic>
#include <forward_list>
#include <mutex>
#include <vector>

#include "base/function_ref.h"

namespace foothill {
namespace {

using List = std::vector<Observer*>;

std::atomic<const List*> current{nullptr};

// Lists are replaced and never freed, so that reading one takes no lock.
void change_list(FunctionRef<void(List&)> change) {
  static std::mutex mutex;
  static auto& versions = *new std::forward_list<List>;
  const std::lock_guard lock(mutex);
  List next = versions.empty() ? List() : versions.front();
  change(next);
  current = &versions.emplace_front(std::move(next));
}

}  // namespace

Observer::~Observer() = default;

void add_observer(Observer* observer) {
  change_list([&](List& list) { list.push_back(observer); });
}

void remove_observer(Observer* observer) {
  change_list([&](List& list) { std::erase(list, observer); });
}

std::span<Observer* const> observers() {
  const List* list = current.load(std::memory_order_acquire);
  return list != nullptr ? std::span(*list) : std::span<Observer* const>();
}

}  // namespace foothill
