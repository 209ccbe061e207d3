/* For programs that include it. Foothill has no model or capture (aclmdl) interface. */
#ifndef FOOTHILL_ACL_ACL_MDL_H_
#define FOOTHILL_ACL_ACL_MDL_H_

#include "acl/acl_rt.h"

#endif /* FOOTHILL_ACL_ACL_MDL_H_ */
