#pragma once

#include <string>
#include <string_view>

namespace foothill::cli {

// xxHash's 128 bits of `contents` as 32 hexadecimal digits, for naming what is cached.
std::string digest_of(std::string_view contents);

}  // namespace foothill::cli
