/* What every operator header needs. */
#ifndef FOOTHILL_ACLNN_ACLNN_BASE_H_
#define FOOTHILL_ACLNN_ACLNN_BASE_H_

#include "aclnn/acl_meta.h"

FOOTHILL_BEGIN_C_API

/* Optional: operators need no set-up of their own. aclnnInit checks the settings and the JSON
 * file at configPath, which may be null, as aclInit does. aclnnFinalize finishes queued work. */
aclnnStatus aclnnInit(const char* configPath);
aclnnStatus aclnnFinalize(void);

FOOTHILL_END_C_API

#endif /* FOOTHILL_ACLNN_ACLNN_BASE_H_ */
