#include "cli/kernel_build/vendor_flags.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"

namespace foothill::cli {
namespace {

// They steer the device's code generator and linker, or switch on what is always on here.
const std::set<std::string_view> kFlagsForDeviceOnly = {
    "-mllvm", "--cce-aicore-input-parameter-size", "--cce-aicore-jump-expand",
    "--cce-disable-kernel-global-attr-check", "--cce-enable-print", "--cce-enable-sanitizer",
    "--cce-fatobj-link", "--cce-long-call", "--cce-mask-opt", "--cce-res-usage",
    "--cce-simd-vf-fusion", "--op_relocatable_kernel_binary", "-sanitizer",
    // A kernel is known by its text, and its kinds of core by its calls.
    "-xasc", "-xcce", "--cce-aicore-lang", "--cce-soc-core-type",
    // One compiler does the work of the host's and the device's.
    "-Xaicore-start", "-Xaicore-end", "-Xhost-start", "-Xhost-end",
    "-forward-options-to-host-compiler"};

bool has_vendor_prefix(const std::string& flag) {
  return std::ranges::any_of(std::initializer_list<const char*>{"--cce-", "--npu-", "--asc-"},
                             [&](const char* prefix) { return flag.starts_with(prefix); });
}

int architecture_of(const Chip& chip) { return profile_of(chip.family).architecture; }

// For dav-2201, or dav-c220 with or without a kind of core.
const Chip* usual_chip_of(const std::string& flag, std::string architecture) {
  using enum ChipFamily;
  static const std::map<std::string, ChipFamily> kFamilies = {
      {"dav-1001", k910A}, {"dav-c100", k910A}, {"dav-2002", k310P}, {"dav-m200", k310P},
      {"dav-3002", k310B}, {"dav-m300", k310B}, {"dav-2201", kA2},   {"dav-c220", kA2},
      {"dav-3510", k950},  {"dav-3101", k950},  {"dav-c310", k950}};
  if (architecture.ends_with("-vec") || architecture.ends_with("-cube")) {
    architecture.erase(architecture.rfind('-'));
  }
  const auto found = kFamilies.find(architecture);
  if (found == kFamilies.end()) {
    std::vector<std::string> names;
    names.reserve(kFamilies.size());
    for (const auto& [name, family] : kFamilies) names.push_back(name);
    refuse("{} names no architecture. There are {}", flag, join(names, " and "));
  }
  return find_chip(profile_of(found->second).usual_chip);
}

}  // namespace

VendorFlags::VendorFlags(Command& words) {
  Command others;
  auto next = words.begin();
  while (next != words.end() && *next != "--") {
    const std::string& word = *next++;
    const bool has_value = next != words.end() && *next != "--";
    if (word == "-mllvm" && !has_value) refuse("-mllvm needs a value");
    if (word == "-mllvm" || (word == "-x" && has_value && (*next == "asc" || *next == "cce"))) {
      ++next;
    } else if (!take(word)) {
      others.push_back(word);
    }
  }
  others.insert(others.end(), next, words.end());
  words = std::move(others);
}

bool VendorFlags::take(const std::string& flag) {
  const size_t sign = flag.find('=');
  const std::string name = flag.substr(0, sign);
  const std::string value = sign == std::string::npos ? "" : flag.substr(sign + 1);
  if (name == "--cce-auto-sync") {
    const bool is_off = value == "off" || value == "false";
    if (!is_off && flag != name && value != "on" && value != "true") {
      refuse("{} is given, but --cce-auto-sync must be on or off", flag);
    }
    for_compiler_.emplace_back(is_off ? "-DFOOTHILL_AUTO_SYNC_OFF" : "-UFOOTHILL_AUTO_SYNC_OFF");
  } else if (name == "--npu-arch" || name == "--cce-aicore-arch") {
    aim_at(flag, usual_chip_of(flag, value), false);
  } else if (name == "--npu-soc" || name == "--cce-soc-version") {
    const Chip* named = find_chip(value);
    if (named == nullptr) refuse("{} names no chip, such as Ascend910B3", flag);
    aim_at(flag, named, true);
  } else if (name == "--cce-aicore-only") {
    refuse("{} asks for a device's binary, which Foothill can neither make nor load", flag);
  } else if (!kFlagsForDeviceOnly.contains(name)) {
    if (!has_vendor_prefix(flag)) return false;
    refuse("{} is not among the flags of the vendor's compiler that Foothill knows", flag);
  }
  return true;
}

void VendorFlags::aim_at(const std::string& flag, const Chip* chip, bool is_exact) {
  if (chip_ != nullptr && architecture_of(*chip_) != architecture_of(*chip)) {
    refuse("{} and {} are for different architectures", chip_flag_, flag);
  }
  if (is_exact_ && !is_exact) return;
  chip_ = chip;
  is_exact_ = is_exact;
  chip_flag_ = flag;
}

const Chip* VendorFlags::chip(const Chip* named) const {
  if (chip_ == nullptr || named == nullptr) return chip_ != nullptr ? chip_ : named;
  if (architecture_of(*chip_) != architecture_of(*named)) {
    refuse("{} is given, but the chip is {}, which has another architecture", chip_flag_,
           named->name);
  }
  return is_exact_ ? chip_ : named;
}

}  // namespace foothill::cli
