// What becomes of reports besides being printed: suppression, the JSON file, and the last words.
#pragma once

#include "base/report.h"
#include "base/settings.h"

namespace foothill::check {

// Fails if the suppressions cannot be read, or the JSON file cannot be written.
void start_report_log(const Settings& chosen);

// The part of that which needs no other setting. An empty pattern asks for no file.
void start_report_file(const std::string& pattern);

bool is_suppressed(const Report& report);

// Says how often the folded reports came, and brings the file up to date.
void end_report_log();

}  // namespace foothill::check
