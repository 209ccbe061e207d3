#pragma once

// Marks a C++ symbol that Foothill's own libraries share. It is no promise to users.
#define FOOTHILL_API __attribute__((visibility("default")))
