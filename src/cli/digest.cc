#include "cli/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/text.h"

namespace foothill::cli {

std::string digest_of(std::string_view contents) {
  const XXH128_hash_t hash = XXH3_128bits(contents.data(), contents.size());
  return text("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace foothill::cli
