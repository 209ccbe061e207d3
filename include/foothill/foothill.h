/* Questions about Foothill itself. The vendor's toolkit has no such header. */
#ifndef FOOTHILL_FOOTHILL_H_
#define FOOTHILL_FOOTHILL_H_

#include "acl/acl_base.h"

FOOTHILL_BEGIN_C_API

/* The instruction set that operators use: "avx512", "avx2", "neon" or "scalar". */
aclError foothillGetSimdName(const char** name);

/* The most threads that one operator uses. */
aclError foothillGetThreadCount(int32_t* count);

/* A built-in operator's function, such as "aclnnCast" or "aclnnCastGetWorkspaceSize", which no
 * custom operator replaces. Null if there is none. It is in libopapi. */
void* foothillGetBuiltinOperator(const char* name);

FOOTHILL_END_C_API

#endif /* FOOTHILL_FOOTHILL_H_ */
