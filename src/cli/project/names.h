// The spellings of an operator's names.
#pragma once

#include <string>
#include <string_view>

namespace foothill::cli {

// BEVPoolV3 becomes bev_pool_v3.
std::string snake_case(std::string_view name);

// By the older rule it becomes b_e_v_pool_v3.
std::string old_snake_case(std::string_view name);

// grad_output becomes GradOutput.
std::string camel_case(std::string_view name);

std::string upper_case(std::string_view name);

// Whether they differ only in letter case and underscores.
bool are_alike(std::string_view left, std::string_view right);

bool is_keyword(std::string_view word);

}  // namespace foothill::cli
