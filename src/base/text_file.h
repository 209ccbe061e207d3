// The one reader of the text files that users write.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/export.h"

namespace foothill {

// For the small files that settings are in. Fails with 100003, saying that `name` is `path`, if it
// cannot be read or is larger than 1 MiB.
FOOTHILL_API std::string read_text_file(const char* name, const char* path);

// A file's bytes without the habits of editors: there is no byte-order mark, lines end in "\n", and
// no-break and ideographic spaces are plain ones. For UTF-16, whose sign is a zero byte, it fails
// with `code` and the message "<subject> has zero bytes ...".
FOOTHILL_API std::string plain_text(std::string_view bytes, int code, const std::string& subject);

// The lines of that text. A failure names `path`.
FOOTHILL_API std::vector<std::string> plain_lines(std::string_view bytes, const std::string& path);

}  // namespace foothill
