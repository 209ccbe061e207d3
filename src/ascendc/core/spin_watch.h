// Tells a core that is polling from one that is working: it goes round the same few addresses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace foothill::ascendc {

class SpinWatch {
 public:
  // How often the core has come back here since it last touched an address that was new to it.
  // 0 if this one is.
  int64_t visit(uint64_t address) {
    if (places_.size() == kMostPlaces) places_.clear();
    const auto [entry, is_new] = places_.try_emplace(address);
    if (is_new) ++round_;
    latest_ = &entry->second;
    if (std::exchange(latest_->round, round_) != round_) latest_->visits = is_new ? -1 : 0;
    return ++latest_->visits;
  }

  // For a read at the latest address: whether it found other bytes than the read before.
  bool finds_change(const std::byte* data, size_t bytes) {
    const size_t contents =
        std::hash<std::string_view>()({reinterpret_cast<const char*>(data), bytes});
    return std::exchange(latest_->contents, contents) != contents;
  }

 private:
  static constexpr size_t kMostPlaces = 1024;

  struct Place {
    uint64_t round = 0;
    int64_t visits = 0;
    size_t contents = 0;
  };

  std::unordered_map<uint64_t, Place> places_;
  uint64_t round_ = 0;
  Place* latest_ = nullptr;
};

}  // namespace foothill::ascendc
