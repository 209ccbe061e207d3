/* For programs that include it. Foothill declares no single-operator (aclop) interface. */
#ifndef FOOTHILL_ACL_ACL_OP_H_
#define FOOTHILL_ACL_ACL_OP_H_

#include "acl/acl_rt.h"

#endif /* FOOTHILL_ACL_ACL_OP_H_ */
