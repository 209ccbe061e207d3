// Changes a written call as a careless program would. Many changes go to all the arguments alike,
// so that the call is still valid.
#pragma once

#include <string>
#include <string_view>

namespace foothill::test {

std::string mutate_call(std::string_view input, unsigned seed);

}  // namespace foothill::test
