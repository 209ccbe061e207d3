/* The AscendCL runtime. See docs/runtime.md. */
#ifndef FOOTHILL_ACL_ACL_H_
#define FOOTHILL_ACL_ACL_H_

#include "acl/acl_log.h"
#include "acl/acl_mdl.h"
#include "acl/acl_op.h"
#include "acl/acl_rt.h"

#define ACL_MAJOR_VERSION 1
#define ACL_MINOR_VERSION 15
#define ACL_PATCH_VERSION 0

FOOTHILL_BEGIN_C_API

/* Reads the FOOTHILL_* variables and the JSON file at configPath, which may be null. Further
 * calls add a reference. */
aclError aclInit(const char* configPath);

/* Finishes all queued work and drops every reference. */
aclError aclFinalize(void);

/* Drops one reference and finalizes at zero. refCount, which may be null, gets the number left. */
aclError aclFinalizeReference(uint64_t* refCount);

aclError aclrtGetVersion(int32_t* majorVersion, int32_t* minorVersion, int32_t* patchVersion);

/* Why the calling thread's latest call failed, or "". Reading clears it. The text is valid until
 * the thread next calls this function. */
const char* aclGetRecentErrMsg(void);

FOOTHILL_END_C_API

#endif /* FOOTHILL_ACL_ACL_H_ */
