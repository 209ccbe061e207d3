/* A program's own log. */
#ifndef FOOTHILL_ACL_ACL_LOG_H_
#define FOOTHILL_ACL_ACL_LOG_H_

#include <stdint.h>

#include "foothill/linkage.h"

FOOTHILL_BEGIN_C_API

/* Numbered as in ASCEND_GLOBAL_LOG_LEVEL. */
typedef FOOTHILL_C_ENUM{
    ACL_DEBUG = 0,
    ACL_INFO = 1,
    ACL_WARNING = 2,
    ACL_ERROR = 3,
} aclLogLevel;

/* Prints a line, as printf would, if ASCEND_SLOG_PRINT_TO_STDOUT is 1 and the level is at least
 * ASCEND_GLOBAL_LOG_LEVEL. There are no log files. */
void aclAppLog(aclLogLevel logLevel, const char* func, const char* file, uint32_t line,
               const char* fmt, ...);

#define ACL_APP_LOG(level, ...) aclAppLog(level, __func__, __FILE__, __LINE__, __VA_ARGS__)

FOOTHILL_END_C_API

#endif /* FOOTHILL_ACL_ACL_LOG_H_ */
