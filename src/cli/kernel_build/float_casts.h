#pragma once

#include <string_view>

namespace foothill::cli {

// Whether a conversion to float is written out as a cast. g++ does not say so, and gives only a
// column in the line, and perhaps the name of the variable or the member that is converted.
bool has_float_cast(std::string_view line, size_t column, std::string_view operand);

}  // namespace foothill::cli
