// Attributes and compiler options. Identity, the only legacy operator, has none, and any other is
// refused by its name, so their values are not kept.
#include "acl/acl_base.h"
#include "base/boundary.h"
#include "base/error.h"
#include "plugin/exported.h"

using namespace foothill;

FOOTHILL_PLUGIN_API aclError aclSetCompileopt(int /*option*/, const char* value) {
  return runtime_call(__func__, [&] { require_not_null(value, "value"); });
}

FOOTHILL_PLUGIN_API void* aclopCreateAttr() {
  static char attributes;
  return &attributes;
}

FOOTHILL_PLUGIN_API void aclopDestroyAttr(const void* /*attributes*/) {}

// The value follows the name, and the C calling convention lets a function leave it unread.
#define FOOTHILL_ATTRIBUTE_SETTER(setter)                                         \
  FOOTHILL_PLUGIN_API aclError setter(const void* attributes, const char* name) { \
    return runtime_call(#setter, [&] {                                            \
      require_not_null(attributes, "attr");                                       \
      require_not_null(name, "attrName");                                         \
    });                                                                           \
  }

FOOTHILL_ATTRIBUTE_SETTER(aclopSetAttrBool)
FOOTHILL_ATTRIBUTE_SETTER(aclopSetAttrDataType)
FOOTHILL_ATTRIBUTE_SETTER(aclopSetAttrFloat)
FOOTHILL_ATTRIBUTE_SETTER(aclopSetAttrInt)
FOOTHILL_ATTRIBUTE_SETTER(aclopSetAttrListBool)
FOOTHILL_ATTRIBUTE_SETTER(aclopSetAttrListFloat)
FOOTHILL_ATTRIBUTE_SETTER(aclopSetAttrListInt)
FOOTHILL_ATTRIBUTE_SETTER(aclopSetAttrListListInt)
FOOTHILL_ATTRIBUTE_SETTER(aclopSetAttrString)
