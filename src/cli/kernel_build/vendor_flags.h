// The flags of the vendor's compiler, as every way of building kernels reads them. Each is
// honoured, has no meaning on a CPU, or is refused. docs/ascendc/bisheng.md lists them.
#pragma once

#include <string>

#include "base/chip.h"
#include "cli/process.h"

namespace foothill::cli {

class VendorFlags {
 public:
  VendorFlags() = default;
  // Takes the vendor's flags out of `words`, up to any "--". Fails for one that cannot be honoured.
  explicit VendorFlags(Command& words);

  // The chip to build for, where the build may have `named` one already. Null if nothing names one.
  // Fails if the two are of different architectures.
  const Chip* chip(const Chip* named) const;

  // What the host's compiler needs in their place. Of two, the later wins.
  const Command& for_compiler() const { return for_compiler_; }

 private:
  bool take(const std::string& flag);
  void aim_at(const std::string& flag, const Chip* chip, bool is_exact);

  Command for_compiler_;
  const Chip* chip_ = nullptr;
  bool is_exact_ = false;  // Or else any chip of its architecture will do.
  std::string chip_flag_;
};

}  // namespace foothill::cli
